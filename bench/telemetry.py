"""What telemetry costs the crawl: the crawl benchmark's `-api -sniff -fetch` with the SDK on and off.

On, it samples every trace and sends to a receiver on loopback, with metrics every 5 s in place of 60 so that a
short run pays for them too. Runs take turns on one swarm, and each side's mean CPU time a torrent counts.
"""

import asyncio
from statistics import mean

from bench.crawl import NODES, TORRENTS, add_dead_infohashes, invent_releases, ours
from bench.report import Row, console
from sniffarr.lab.swarm import Share, running_swarm
from tests.support.otlp import Receiver

TURNS = (False, True, True, False)
"""Whether it is on. In this order, a machine that slowly warms or cools favours neither."""


async def compare(count):
    costs = {False: [], True: []}
    async with running_swarm(NODES) as swarm:
        with console.status("sharing"):
            await swarm.share(Share(torrent, peers=2) for torrent in invent_releases(count))
            add_dead_infohashes(swarm, count // 50)
        for on in TURNS:
            with Receiver().http() as receiver:
                variables = receiver.variables | {"OTEL_METRIC_EXPORT_INTERVAL": 5000} if on else {}
                found, cpu = await ours(swarm, count, **variables)
            assert bool(receiver.received) == on
            costs[on].append(cpu / len(found))
    return mean(costs[True]), mean(costs[False])


def run(scale):
    on, off = asyncio.run(compare(max(20, int(TORRENTS * scale))))
    yield Row(
        "CPU a stored torrent, with traces and metrics",
        f"{on * 1000:.2f} ms ({on / off - 1:+.0%})",
        f"{off * 1000:.2f} ms without",
        "under 10% more",
        on < 1.1 * off,
    )
