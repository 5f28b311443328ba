"""Libraries, history, the webhook and the wanted list."""

from sniffarr.cli.wiring.centre import Centre


async def wire_wanted(centre: Centre, works, backlog) -> None:
    pass
