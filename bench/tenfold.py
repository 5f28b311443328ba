"""Ten million releases and 60 million sketches, beside one million. Run it by name; it needs 25 GB of disk.

The large store holds the releases of `recount` ten times over, so each word and each work has ten times as
many. Search and pages are asked over HTTP as in `pages`. The recount is the full one at start.
"""

import asyncio

from bench.report import Row, ms, p95
from bench.served import SEARCH, served
from bench.swarms import with_sketches
from bench.tiling import tiled

BY_NAME = True


def run(scale):
    count = int(1_000_000 * scale)
    path = asyncio.run(with_sketches(count))
    (small_ready, small), (ready, large) = (
        asyncio.run(_measure(*store)) for store in ((path, count), (tiled(path, 10), 10 * count))
    )
    beside = f"({count:,})"
    yield Row(
        "The API is ready",
        f"{ready:.1f} s",
        f"{small_ready:.1f} s {beside}",
        "3 s",
        max(ready, small_ready) <= 3,
    )
    for what, figure in large.items():
        yield Row(what, figure, f"{small[what]} {beside}")


async def _measure(path, count):
    async with served(path, count) as sniffarr:
        times = await sniffarr.times(40)
        search = times.pop(SEARCH)
        slowest = max(times, key=lambda page: p95(times[page]))
        return sniffarr.ready, {
            "Search, p95": ms(p95(search)),
            "All pages, p95": ms(p95([each for page in times.values() for each in page])),
            "The slowest page, p95": f"{ms(p95(times[slowest]))}, `{slowest}`",
            "Full recount": f"{sniffarr.recount:.0f} s",
            "Disk": f"{path.stat().st_size / 1e9:.1f} GB",
        }
