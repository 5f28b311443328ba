"""Peers, tops, browsing and housekeeping."""

from sniffarr.cli.wiring.centre import Centre


class Peers:
    def __init__(self):
        self.lookups = self

    async def merge(self, batch):
        return 0, len(batch)

    async def lease(self, count):
        return []

    async def counted(self, found):
        pass


async def wire_peers(centre: Centre, works) -> Peers:
    return Peers()
