"""What the Wanted page and the charts read."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import sqlalchemy as sa

from sniffarr.store.tables.backlog import afterglow, debit, instance
from sniffarr.store.tables.demand import arr_event
from sniffarr.store.tables.wanted import push, wanted_item
from sniffarr.store.wanted.fits import HAS_FIND
from sniffarr.store.wanted.pushes import WENT_OUT
from sniffarr.store.wanted.reports import GRAB, IMPORT
from sniffarr.values import MINUTE

STATES = ("grabbed", "found", "unfound")
GRAIN = 15 * MINUTE
"""Every time zone's midnight falls on one of these."""

_STATE = sa.case((wanted_item.c.grabbed_at.is_not(None), 0), (HAS_FIND, 1), else_=2)
_RESTING = sa.and_(*(afterglow.c[name] == wanted_item.c[name] for name in ("instance_id", "kind", "item_id")))


@dataclass(frozen=True)
class Narrowing:
    instance_id: str | None = None
    item_id: int | None = None
    work_id: int | None = None
    kind: str | None = None
    state: str | None = None
    folded_title: str = ""

    def conditions(self) -> list[sa.ColumnElement[bool]]:
        equal = {name: getattr(self, name) for name in ("instance_id", "item_id", "work_id", "kind")}
        conditions = [wanted_item.c[name] == value for name, value in equal.items() if value is not None]
        if self.state:
            conditions.append(STATES.index(self.state) == _STATE)
        if self.folded_title:
            conditions.append(wanted_item.c.folded_title.contains(self.folded_title, autoescape=True))
        return conditions


def page(
    db: sa.Connection, narrowing: Narrowing, limit: int, offset: int
) -> tuple[int, Sequence[sa.Row[Any]]]:
    """The total, and the items with their afterglows: grabbed ones, then found ones, then the rest."""
    conditions = narrowing.conditions()
    total = db.execute(sa.select(sa.func.count()).select_from(wanted_item).where(*conditions)).scalar_one()
    order = _STATE, wanted_item.c.folded_title, wanted_item.c.id
    ids = list(
        db.scalars(
            sa.select(wanted_item.c.id).where(*conditions).order_by(*order).limit(limit).offset(offset)
        )
    )
    whole = sa.select(wanted_item, *afterglow.c["until", "strikes"]).outerjoin(afterglow, _RESTING)
    rows = {row.id: row for row in db.execute(whole.where(wanted_item.c.id.in_(ids)))}
    return total, [rows[one] for one in ids]


def tally(db: sa.Connection, narrowing: Narrowing) -> list[tuple[str, str, str, int]]:
    """Instance, kind, state, and how many items."""
    each = sa.select(*wanted_item.c["instance_id", "kind"], _STATE.label("state")).where(
        *narrowing.conditions()
    )
    keys = each.subquery().c
    rows = db.execute(sa.select(keys.instance_id, keys.kind, keys.state, sa.func.count()).group_by(*keys))
    return [(instance_id, kind, STATES[state], count) for instance_id, kind, state, count in rows]


def over_time(db: sa.Connection, since: int, instance_id: str | None) -> dict[str, dict[int, int]]:
    """Searches, pushes, grabs and imports of Radarr and Sonarr, each summed by the start of its `GRAIN`."""

    def summed(table: sa.Table, amount: Any, *conditions: sa.ColumnElement[bool]) -> dict[int, int]:
        start = (table.c.at - table.c.at % GRAIN).label("start")
        query = sa.select(start, amount).where(table.c.at >= since, *conditions).group_by("start")
        rows = db.execute(query.where(table.c.instance_id == instance_id) if instance_id else query)
        return {start: int(amount) for start, amount in rows}

    others = sa.select(instance.c.id).where(instance.c.kind.in_(("lidarr", "readarr")))
    return {
        "searches": summed(debit, sa.func.sum(debit.c.cost), debit.c.instance_id.not_in(others)),
        "pushes": summed(push, sa.func.count(), WENT_OUT),
        "grabs": summed(arr_event, sa.func.count(), arr_event.c.event == GRAB),
        "imports": summed(arr_event, sa.func.count(), arr_event.c.event == IMPORT),
    }
