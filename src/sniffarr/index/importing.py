"""Add releases from a file, through the same filter and rules as fetched ones."""

from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field

from sniffarr.index.admission import Admission
from sniffarr.index.sources import Entry
from sniffarr.store.database import Database
from sniffarr.store.releases import Arrival, add_releases
from sniffarr.values import Clock, Discovery, Rejection

_DHT_BEGAN = 1_104_537_600  # 2005; Go programs write the year 1 for "unknown"


@dataclass
class Tally:
    stored: int = 0
    known: int = 0
    bad: int = 0
    rejected: Counter[Rejection] = field(default_factory=Counter)


def import_entries(
    database: Database,
    entries: Iterable[Entry],
    admission: Admission,
    clock: Clock,
    complain: Callable[[int, str], None],
    batch_size: Callable[[], int],
) -> Tally:
    """Rejections are counted but not remembered: the crawler may yet see files that a row left out."""
    tally = Tally()
    batch: list[Arrival] = []
    full = batch_size()

    def flush() -> None:
        stored = len(database.write(add_releases, batch, int(clock())))
        tally.stored += stored
        tally.known += len(batch) - stored
        batch.clear()

    for number, content, first_seen in entries:
        if isinstance(content, str):
            tally.bad += 1
            complain(number, content)
        elif isinstance(verdict := admission.judge(content), Rejection):
            tally.rejected[verdict] += 1
        else:
            now = int(clock())
            seen = first_seen if first_seen and _DHT_BEGAN <= first_seen <= now else now
            batch.append(Arrival(verdict, Discovery.IMPORT, seen))
            if len(batch) >= full:
                flush()
                full = batch_size()
    flush()
    return tally
