import asyncio
from collections import defaultdict

import pytest
from connectrpc.code import Code
from connectrpc.errors import ConnectError
from protobuf import Oneof

from sniffarr.crawl.fetcher import Fetcher, tasks_in_flight
from sniffarr.gen.sniffarr.v1.ingest_pb import Failure, Result, Task, Torrent
from tests.crawl.doubles import infohash
from tests.support import eventually

FOUND = Oneof("torrent", Torrent(name="A"))
DEAD = Oneof("failure", Failure.TIMEOUT)


class Work:
    """Tasks that end when the test says."""

    def __init__(self, api):
        self.api = api
        self.started = []
        self.outcomes = defaultdict(asyncio.Future)

    async def __call__(self, task):
        self.started.append(task.infohash)
        return Result(infohash=task.infohash, outcome=await self.outcomes[task.infohash])

    async def hand_out(self, *numbers):
        await eventually(lambda: self.api.credit >= len(numbers))
        for number in numbers:
            self.api.events.put_nowait(Task(infohash=infohash(number)))
        await eventually(lambda: infohash(numbers[-1]) in self.started)

    def end(self, number, outcome):
        self.outcomes[infohash(number)].set_result(outcome)


@pytest.fixture
def work(api):
    return Work(api)


def delivered(api):
    return [result.infohash[3] for result in api.results]


async def test_credit_keeps_tasks_within_the_fetchers_flag(api, node, work, background):
    background(Fetcher(api, node, work, limit=3).run())
    await work.hand_out(1, 2, 3)
    assert api.credit == 0
    work.end(2, DEAD)
    assert await eventually(lambda: api.credit) == 1
    assert delivered(api) == [2]


async def test_the_metric_counts_the_tasks_being_worked_on(api, node, work, background, monkeypatch):
    monkeypatch.setattr("sniffarr.crawl.fetcher._in_flight", {})  # other tests' fetchers may linger

    def in_flight():
        return sum(each.value for each in tasks_in_flight(None))

    background(Fetcher(api, node, work, limit=3).run())
    await work.hand_out(1, 2, 3)
    assert in_flight() == 3
    work.end(2, DEAD)
    assert await eventually(lambda: in_flight() == 2)


async def test_credit_follows_the_rate_and_stops_while_dials_are_waiting(api, node, work, background):
    node.rate = 10
    background(Fetcher(api, node, work, limit=100).run())
    assert await eventually(lambda: api.credit) == 2
    node.backlog = 5
    await work.hand_out(1, 2)
    for number in (1, 2):
        work.end(number, DEAD)
        await eventually(lambda: number in delivered(api))  # noqa: B023
    assert api.credit == 0
    node.backlog = 0
    assert await eventually(lambda: api.credit) == 2


async def test_a_broken_stream_loses_no_metadata_and_repeats_no_work_or_failure(api, node, work, background):
    background(Fetcher(api, node, work, limit=10).run())
    await work.hand_out(1, 2, 3)
    work.end(1, FOUND)
    work.end(2, DEAD)
    await eventually(lambda: len(api.results) == 2)

    api.results.clear()
    api.events.put_nowait(ConnectError(Code.UNAVAILABLE, "killed"))
    await eventually(lambda: api.results)
    await work.hand_out(3, 4)
    work.end(3, FOUND)
    await eventually(lambda: 3 in delivered(api))
    assert delivered(api) == [1, 3]
    assert work.started.count(infohash(3)) == 1


async def test_a_result_that_the_api_refuses_is_not_sent_again(api, node, work, background):
    background(Fetcher(api, node, work, limit=10).run())
    await work.hand_out(1, 2)
    work.end(1, FOUND)
    await eventually(lambda: api.results)
    api.events.put_nowait(ConnectError(Code.RESOURCE_EXHAUSTED, "too large"))
    await eventually(api.events.empty)
    work.end(2, FOUND)
    await eventually(lambda: 2 in delivered(api))
    assert delivered(api) == [1, 2]


async def test_shutdown_delivers_what_was_fetched(api, node, work, background):
    fetcher = Fetcher(api, node, work, limit=10)
    running = background(fetcher.run())
    await work.hand_out(1, 2)
    work.end(1, FOUND)
    await asyncio.sleep(0)
    running.cancel()
    await asyncio.wait([running])
    await fetcher.flush()
    assert set(delivered(api)) == {1}
