"""Every catalogue page, from `sniffarr -api -ui` on the store of `recount`.

One client asks for the pages in rotation over HTTP, in both languages, with random filters. A page's time runs
from the request to the last byte of the compressed answer. Works and words are chosen in proportion to their
releases.
"""

import asyncio

from bench.report import Row, ms, p95
from bench.served import SEARCH, served
from bench.swarms import with_sketches

TARGET = 0.15


def run(scale):
    for page, times in asyncio.run(_measure(int(1_000_000 * scale))).items():
        if page != SEARCH:
            yield Row(f"`{page}`, p95", ms(p95(times)), "", ms(TARGET), p95(times) <= TARGET)


async def _measure(releases):
    async with served(await with_sketches(releases), releases) as sniffarr:
        return await sniffarr.times(100)
