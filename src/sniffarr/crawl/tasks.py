"""What a fetcher does with one task."""

import asyncio
from collections import Counter
from typing import Any, cast

from opentelemetry.metrics import Observation
from protobuf import Oneof

from sniffarr.crawl.counting import PeerCounter
from sniffarr.crawl.heartbeat import Totals
from sniffarr.crawl.info import MalformedError, read_info, stored_hash
from sniffarr.crawl.search import MetadataSearch
from sniffarr.dht.config import Effort
from sniffarr.dht.shell import Dht
from sniffarr.gen.sniffarr.v1.ingest_pb import Failure, Recount, Result, Source, Task, Torrent
from sniffarr.telemetry import meter

_OUTCOME = "sniffarr.fetch.outcome"
_OUTCOMES = f"By {_OUTCOME}: torrent, no_peers, timeout, malformed, returned, recount."
# Read when exported: each call to the SDK for a task shows in the crawl's CPU time.
_finished = Counter[str]()
meter.create_observable_counter(
    "sniffarr.sniff.fetch.outcomes",
    [lambda _: [Observation(count, {_OUTCOME: name}) for name, count in _finished.copy().items()]],
    "{task}",
    f"Tasks finished. {_OUTCOMES}",
)
_duration = meter.create_histogram(
    "sniffarr.sniff.fetch.duration",
    "s",
    f"Time from taking a task to its result. {_OUTCOMES}",
    explicit_bucket_boundaries_advisory=(0.25, 0.5, 1, 2, 4, 8, 16, 24, 32, 60),
)


class TaskRunner:
    def __init__(
        self, dht: Dht, search: MetadataSearch, counter: PeerCounter, peer_wait: float, totals: Totals
    ) -> None:
        self._totals = totals
        self._dht, self._search, self._counter, self._peer_wait = dht, search, counter, peer_wait

    async def run(self, task: Task) -> Result:
        now = asyncio.get_running_loop().time
        started = now()
        outcome = await (self._recount(task.infohash) if task.peers_only else self._fetch(task))

        field = type(outcome).__name__.lower()
        name = outcome.name.lower() if isinstance(outcome, Failure) else field
        _finished[name] += 1
        _duration.record(now() - started, {_OUTCOME: name})
        return Result(infohash=task.infohash, outcome=cast(Any, Oneof(field, outcome)))

    async def _fetch(self, task: Task) -> Torrent | Failure:
        found = await self._search.find(
            task.infohash, Effort.SAMPLE if task.source is Source.SAMPLE else Effort.FULL
        )
        self._totals.attempts += 1
        if found.outcome is not Failure.RETURNED:
            self._dht.judge(task.infohash, found.outcome not in (Failure.NO_PEERS, Failure.TIMEOUT))
        if isinstance(found.outcome, Failure):
            return found.outcome
        try:
            torrent = read_info(found.outcome)
        except MalformedError:
            return Failure.MALFORMED
        self._totals.fetched += 1
        self._counter.count(stored_hash(torrent), found.peers)
        return torrent

    async def _recount(self, infohash: bytes) -> Recount | Failure:
        lookup = self._dht.lookup(infohash, Effort.PEERS_ONLY, self._peer_wait)
        peers = await lookup.more(None)
        if not peers and lookup.troubled:
            return Failure.RETURNED
        self._counter.count(infohash, peers)
        return Recount(peers=len(peers))
