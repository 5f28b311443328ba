"""Puts probes and seeding together."""

import asyncio

from sniffarr.crawl.flags import CrawlFlags
from sniffarr.crawl.metadata import Downloads
from sniffarr.crawl.probes.directory import Directory
from sniffarr.crawl.probes.partial import Partials
from sniffarr.crawl.probes.probe import Probe
from sniffarr.crawl.probes.probers import Probers
from sniffarr.crawl.probes.seeding import Seeding
from sniffarr.crawl.probes.seeds import Seeds
from sniffarr.crawl.search import MetadataSearch
from sniffarr.crawl.session import Session
from sniffarr.dht.shell import Dht
from sniffarr.gen.sniffarr.v1.ingest_connect import IngestServiceClient
from sniffarr.jobs import Job, repeat
from sniffarr.values import Clock


class Probing:
    def __init__(
        self,
        directory: Directory,
        ingest: IngestServiceClient,
        dht: Dht,
        session: Session,
        downloads: Downloads,
        flags: CrawlFlags,
        clock: Clock,
    ) -> None:
        assert session.peer_port
        self._dht = dht
        self.seeds = Seeds(directory, Partials(session, downloads), flags, clock)
        self.probe = Probe(dht, MetadataSearch(dht, downloads, flags), self.seeds, flags)
        self.seeding = Seeding(self.seeds, directory, ingest, dht, session.peer_port, clock)
        self._probers = Probers(ingest, self.probe.run, flags.probers)

    async def run(self, interval: float) -> None:
        await self.seeds.restore()
        async with asyncio.TaskGroup() as parts:
            parts.create_task(repeat(Job("seeds", interval, self.seeding.look)))
            parts.create_task(repeat(Job("announces", interval, self.seeding.announce)))
            await self._dht.joined()
            await self._probers.run()

    async def flush(self) -> None:
        await asyncio.gather(self._probers.flush(), self.seeding.flush())
