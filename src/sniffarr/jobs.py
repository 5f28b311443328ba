"""Periodic work."""

import asyncio
from collections.abc import Awaitable, Callable
from dataclasses import dataclass

import structlog

from sniffarr.errors import SniffarrError

log = structlog.get_logger()

Claim = Callable[[str], Awaitable[bool]]
"""Tells whether this replica is the one to do the named work now."""

_CLAIM_RETRY = 5.0


@dataclass(frozen=True)
class Job:
    """Runs at start and then `every` so many seconds, unless `run` returns another wait."""

    name: str
    every: float
    run: Callable[[], Awaitable[float | None]]
    exclusive: bool = True
    """One replica at a time. False for work on the process's own memory."""


async def repeat(job: Job, claim: Claim | None = None) -> None:
    """Run `job` until cancelled. A failure is logged, and the job runs again at its next turn."""
    while True:
        wait = await _turn(job, claim if job.exclusive else None)
        await asyncio.sleep(wait)


async def _turn(job: Job, claim: Claim | None) -> float:
    wait = None
    try:
        if claim and not await claim(job.name):
            return min(job.every, _CLAIM_RETRY)
        wait = await job.run()
    except SniffarrError as error:
        log.warning("job failed", job=job.name, error=str(error))
    except Exception:
        log.exception("job crashed", job=job.name)
    return job.every if wait is None else wait
