"""What every part of the backlog works with."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from random import Random
from typing import Concatenate, ParamSpec, TypeVar

import httpx2
from sqlalchemy import Connection

from sniffarr.store import Store
from sniffarr.store.backlog import take_turn
from sniffarr.values import Clock

Sleep = Callable[[float], Awaitable[None]]

P = ParamSpec("P")
T = TypeVar("T")


@dataclass(frozen=True)
class Context:
    store: Store
    clock: Clock
    sleep: Sleep
    rng: Random
    http: httpx2.AsyncClient

    def now(self) -> int:
        return int(self.clock())

    async def read(
        self, work: Callable[Concatenate[Connection, int, P], T], *args: P.args, **kwargs: P.kwargs
    ) -> T:
        """Run `work(db, now, ...)`."""
        return await self.store.read(lambda db: work(db, self.now(), *args, **kwargs))

    async def write(
        self, work: Callable[Concatenate[Connection, int, P], T], *args: P.args, **kwargs: P.kwargs
    ) -> T:
        """Run `work(db, now, ...)` alone among all replicas. The clock is read once it is our turn."""

        def in_turn(db: Connection) -> T:
            take_turn(db)
            return work(db, self.now(), *args, **kwargs)

        return await self.store.write(in_turn)
