"""What the download clients are doing, and what that means for a snatch."""

import asyncio
from collections.abc import Awaitable, Callable, Iterable, Sequence
from dataclasses import asdict, dataclass
from datetime import datetime
from math import ceil
from typing import Any, Protocol

from sqlalchemy import Row

from sniffarr.backlog.context import Context
from sniffarr.backlog.fields import Model, plain
from sniffarr.errors import UnavailableError
from sniffarr.remote import downloads
from sniffarr.store.backlog import records

Observer = Callable[[str, str, str, str], Awaitable[downloads.ClientStatus]]
"""Takes a client's kind, URL, user name and secret."""

CACHE_SECONDS = 20
_TIMEOUT = 10


class ClientStatus(Model):
    client_id: str | None
    name: str
    kind: str
    reachable: bool
    paused: bool = False
    active: int = 0
    queued: int = 0
    download_rate_bps: int = 0
    upload_rate_bps: int = 0
    version: str = ""
    error: str | None = None
    checked_at: datetime


class Limits(Protocol):
    max_active: int
    max_queued: int
    bandwidth_budget_bps: int


@dataclass(frozen=True, slots=True)
class Verdict:
    reason: str = ""
    """Why snatches are deferred, as the metric spells it. Empty if they are not."""
    detail: str = ""
    share: float = 1
    """How much of the bandwidth budget is free."""

    def pace(self, per_cycle: int) -> int:
        return ceil(round(per_cycle * self.share, 6)) or min(per_cycle, 1)


def judge(limits: Limits, status: ClientStatus) -> Verdict:
    who = f"the download client {status.name}"
    if not status.reachable:
        return Verdict("client_unreachable", f"{who} is unreachable: {status.error}", 0)
    if status.paused:
        return Verdict("client_paused", f"{who} is paused", 0)
    if 0 < limits.max_active <= status.active:
        return Verdict("client_active_limit", f"{who} has {status.active} active downloads", 0)
    if 0 < limits.max_queued <= status.queued:
        return Verdict("client_active_limit", f"{who} has {status.queued} queued downloads", 0)
    if 0 < limits.bandwidth_budget_bps <= status.download_rate_bps:
        return Verdict("bandwidth_saturated", f"{who} uses its whole bandwidth budget", 0)
    budget = limits.bandwidth_budget_bps
    return Verdict(share=1 - status.download_rate_bps / budget) if budget else Verdict()


class Verdicts:
    """An instance answers to its own clients and to those of no instance. The strictest decides."""

    def __init__(self, judged: Iterable[tuple[str | None, Verdict]]) -> None:
        self._by_instance: dict[str | None, list[Verdict]] = {None: [Verdict()]}
        for instance_id, verdict in judged:
            self._by_instance.setdefault(instance_id, []).append(verdict)

    def of(self, instance_id: str) -> Verdict:
        return min(self._by_instance[None] + self._by_instance.get(instance_id, []), key=lambda v: v.share)


class Foreplay:
    def __init__(self, context: Context, observe: Observer) -> None:
        self._context = context
        self._observe = observe
        self._cache: dict[tuple[str, ...], tuple[float, ClientStatus]] = {}
        self._refreshing = asyncio.Lock()

    async def probe(self, kind: str, base_url: str, username: str, secret: str, name: str) -> ClientStatus:
        """Ask a client now. One that fails gives a status that says why."""
        seen: dict[str, Any]
        try:
            async with asyncio.timeout(_TIMEOUT):
                status = await self._observe(kind, base_url, username, secret)
            seen = asdict(status) | {"reachable": True, "version": plain(status.version, 100)}
        except TimeoutError:
            seen = {"reachable": False, "error": f"it gave no answer within {_TIMEOUT} s"}
        except UnavailableError as error:
            seen = {"reachable": False, "error": plain(str(error))}
        about = {"client_id": None, "name": name, "kind": kind, "checked_at": self._context.now()}
        return ClientStatus.model_validate(about | seen)

    async def check(self, clients: Sequence[Row[Any]]) -> list[ClientStatus]:
        """Ask these clients now, and keep what they say. A client that several instances list is asked once."""
        logins = {_login(client): client for client in clients}
        answers = await asyncio.gather(*(self.probe(*login, c.name) for login, c in logins.items()))
        self._cache |= {login: (self._context.clock(), a) for login, a in zip(logins, answers, strict=True)}
        statuses = [self._cached(client) for client in clients]
        if errors := {client.id: s.error for client, s in zip(clients, statuses, strict=True)}:
            await self._context.write(records.note_checks, errors)
        return statuses

    async def statuses(self) -> list[tuple[Row[Any], ClientStatus]]:
        """Of the enabled clients, none older than 20 seconds."""
        async with self._refreshing:
            clients = await self._context.store.read(records.download_clients.enabled)
            now = self._context.clock()
            self._cache = {k: seen for k, seen in self._cache.items() if 0 <= now - seen[0] < CACHE_SECONDS}
            await self.check([client for client in clients if _login(client) not in self._cache])
            return [(client, self._cached(client)) for client in clients]

    async def verdicts(self) -> Verdicts:
        return Verdicts(
            (client.instance_id, judge(client, status)) for client, status in await self.statuses()
        )

    def _cached(self, client: Row[Any]) -> ClientStatus:
        return self._cache[_login(client)][1].model_copy(update={"client_id": client.id, "name": client.name})


def _login(client: Row[Any]) -> tuple[str, str, str, str]:
    return client.kind, client.base_url, client.username, client.secret
