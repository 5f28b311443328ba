"""The backlog planner and its routes."""

from sniffarr.cli.wiring.centre import Centre


async def wire_backlog(centre: Centre):
    return None
