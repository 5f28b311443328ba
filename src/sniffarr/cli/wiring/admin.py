"""/api/v1 and health."""

from sniffarr.cli.wiring.centre import Centre


async def wire_admin(centre: Centre, works) -> None:
    pass
