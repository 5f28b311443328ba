"""Keeps SQLite's write-ahead log from growing without end while readers overlap."""

import weakref
from collections.abc import Iterable
from pathlib import Path

import structlog
from opentelemetry.metrics import CallbackOptions, Observation

from sniffarr.jobs import Job
from sniffarr.store import Store
from sniffarr.store.housekeeping.space import truncate_wal
from sniffarr.telemetry import meter
from sniffarr.values import GIB, MINUTE

log = structlog.get_logger()


class Wal:
    def __init__(self, store: Store, database: Path, limit: int = GIB, patience: float = 10) -> None:
        self._store = store
        self._path = Path(f"{database.resolve()}-wal")  # SQLite follows links
        self._limit = limit
        self._patience = patience
        self.job = Job("wal", MINUTE, self.truncate)
        _watched.add(self)

    def size(self) -> int:
        try:
            return self._path.stat().st_size
        except FileNotFoundError:
            return 0

    async def truncate(self) -> None:
        if self.size() < self._limit:
            return
        if (frames := await self._store.maintain(truncate_wal, self._patience)) is not None:
            log.warning("a reader keeps the WAL from being truncated", frames=frames, bytes=self.size())


def _sizes(_: CallbackOptions) -> Iterable[Observation]:
    return [Observation(wal.size()) for wal in _watched]


_watched: weakref.WeakSet[Wal] = weakref.WeakSet()
meter.create_observable_gauge("sniffarr.db.wal.size", [_sizes], "By", "The size of SQLite's write-ahead log.")
