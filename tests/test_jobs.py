import asyncio

from structlog.testing import capture_logs

from sniffarr.errors import UnavailableError
from sniffarr.jobs import Failures, Job, repeat
from sniffarr.values import HOUR
from tests.support import eventually


async def test_failing_jobs_go_on_and_each_cause_is_logged_once_an_hour(clock):
    turns, failures = [], Failures("job", clock)

    def failing(name, error):
        async def run():
            turns.append(name)
            raise error

        return asyncio.create_task(repeat(Job(name, 0.001, run), failures=failures))

    async def more_turns():
        turns.clear()
        await eventually(lambda: all(turns.count(name) > 2 for name in ("evict", "census", "buggy")))

    with capture_logs() as logged:
        full = "the database failed: database or disk is full"
        jobs = [failing(name, UnavailableError(full)) for name in ("evict", "census")]
        jobs.append(failing("buggy", KeyError()))
        for hours in (1, 2):
            await more_turns()
            assert sorted(entry["event"] for entry in logged) == sorted(["job failed", "job crashed"] * hours)
            clock.advance(HOUR)
        for job in jobs:
            job.cancel()
