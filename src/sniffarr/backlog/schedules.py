"""The owner's weekly windows."""

from typing import Any

from sqlalchemy import Connection, Row

from sniffarr.backlog.context import Context
from sniffarr.backlog.fields import Record, new_id
from sniffarr.backlog.windows import ScheduleInput, UnreadableWindowError, is_open
from sniffarr.store.backlog.records import instances, schedules


class Schedule(Record):
    instance_id: str | None
    name: str
    days: list[int]
    start: str
    end: str
    tz: str
    action: str
    cap_value: int | None
    enabled: bool
    active: bool
    """It is enabled and open now."""
    error: str | None
    """Why it cannot be read. The instances that it covers search nothing until it is fixed."""


def _schedule(row: Row[Any], now: int) -> Schedule:
    try:
        return Schedule(**row._asdict(), active=is_open(row, now) and row.enabled, error=None)
    except UnreadableWindowError as error:
        return Schedule(**row._asdict(), active=False, error=str(error))


def _save(db: Connection, now: int, schedule_id: str, given: ScheduleInput, new: bool) -> Schedule:
    if given.instance_id:
        instances.get(db, given.instance_id)
    save = schedules.add if new else schedules.edit
    return _schedule(save(db, schedule_id, now, **given.model_dump()), now)


class Schedules:
    def __init__(self, context: Context) -> None:
        self._context = context

    async def all(self) -> list[Schedule]:
        return await self._context.read(lambda db, now: [_schedule(row, now) for row in schedules.all(db)])

    async def create(self, given: ScheduleInput) -> Schedule:
        return await self._context.write(_save, new_id(self._context.rng), given, new=True)

    async def update(self, schedule_id: str, given: ScheduleInput) -> Schedule:
        return await self._context.write(_save, schedule_id, given, new=False)

    async def delete(self, schedule_id: str) -> None:
        await self._context.store.write(schedules.remove, schedule_id)
