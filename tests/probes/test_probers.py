"""Between the API and the probes."""

import asyncio

from sniffarr.crawl.probes.probers import Probers
from sniffarr.gen.sniffarr.v1.ingest_pb import ProbeFailure, ProbeTask
from tests.crawl.doubles import infohash
from tests.probes.rig import Api
from tests.support import eventually


def reports(api):
    return sorted((result.infohash[3], result.outcome.value, result.downloaded) for result in api.results)


async def test_so_many_run_at_once_results_outlast_an_outage_and_a_stop_gives_the_rest_back():
    api = Api(tasks=[ProbeTask(infohash=infohash(number), max_bytes=100) for number in range(5)])
    started, finish = [], asyncio.Event()

    async def probe(attempt):
        started.append(number := attempt.task.infohash[3])
        attempt.downloaded = 10 + number
        await (finish if number < 2 else asyncio.Event()).wait()
        assert number, "a bug in the first"
        attempt.outcome = ProbeFailure.NO_PEERS

    probers = Probers(api, probe, 2)
    running = asyncio.create_task(probers.run())
    await eventually(lambda: started == [0, 1])
    api.down = True
    finish.set()
    await eventually(lambda: api.refused >= 2)
    api.down = False
    await eventually(lambda: started == [0, 1, 2, 3])
    running.cancel()
    await asyncio.wait([running])
    await probers.flush()

    assert len(api.tasks) == 1
    assert reports(api) == [
        (0, ProbeFailure.TIMEOUT, 10),
        (1, ProbeFailure.NO_PEERS, 11),
        (2, ProbeFailure.RETURNED, 12),
        (3, ProbeFailure.RETURNED, 13),
    ]
