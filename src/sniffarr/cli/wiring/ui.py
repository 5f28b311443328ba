"""`-ui`."""

from sniffarr.client import Connection


async def run_ui(connection: Connection) -> None:
    pass
