"""History: what happened, kept for a while and streamed as it happens."""

from collections.abc import AsyncIterator
from datetime import datetime
from enum import auto
from typing import NamedTuple

from sqlalchemy import Connection

from sniffarr.backlog.context import Context
from sniffarr.backlog.fields import Choice, Model, plain
from sniffarr.backlog.options import read_options
from sniffarr.store.backlog import history, records
from sniffarr.values import DAY

TYPE_PATTERN = r"^[a-z][a-z_]{0,39}$"
_POLL = 0.5
_BATCH = 200


class Level(Choice):
    DEBUG = auto()
    INFO = auto()
    WARN = auto()
    ERROR = auto()


class Event(Model):
    id: int
    run_id: str | None
    instance_id: str
    ts: datetime
    level: Level
    type: str
    entity_type: str | None
    entity_id: int | None
    title: str
    detail: str


class Note(NamedTuple):
    """An event yet to be recorded."""

    instance_id: str
    type: str
    detail: str = ""
    level: Level = Level.INFO
    run_id: str | None = None
    entity_type: str | None = None
    entity_id: int | None = None
    title: str = ""


def record(db: Connection, now: int, *notes: Note) -> None:
    history.append(
        db,
        [n._asdict() | {"ts": now, "title": plain(n.title), "detail": plain(n.detail, 2000)} for n in notes],
    )


class Events:
    def __init__(self, context: Context) -> None:
        self._context = context
        self._store = context.store

    async def page(self, before_id: int | None = None, size: int = 100, **equal: str | None) -> list[Event]:
        """Newest first. `equal` narrows by `instance_id`, `run_id` or `type`."""
        rows = await self._store.read(history.before, before_id, size, equal)
        return [Event.model_validate(row) for row in rows]

    async def last_id(self) -> int:
        return await self._store.read(history.last_id)

    async def follow(self, after: int) -> AsyncIterator[Event]:
        """Each reader has its own cursor into the store, so it sees every replica's events and holds up no one."""
        while True:
            rows = await self._store.read(history.after, after, _BATCH)
            for row in rows:
                after = row.id
                yield Event.model_validate(row)
            if len(rows) < _BATCH:
                await self._context.sleep(_POLL)

    async def wipe(self, instance_id: str) -> None:
        """Forget an instance's events and finished runs. Stamina and afterglows stay as they are."""
        await self._store.read(records.instances.get, instance_id)
        while await self._store.write(history.wipe_some, instance_id):
            pass

    async def expire(self) -> None:
        options = await self._store.read(read_options)
        oldest = self._context.now() - options.history_retention_days * DAY
        while await self._store.write(history.expire_some, oldest):
            pass
