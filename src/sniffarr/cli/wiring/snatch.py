"""`-snatch`."""

from sniffarr.client import Connection


async def run_worker(connection: Connection) -> None:
    pass
