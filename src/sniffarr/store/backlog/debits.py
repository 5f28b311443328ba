"""The ledger of stamina."""

from typing import Any

from sqlalchemy import Connection, Row, func, select

from sniffarr.store.tables.backlog import debit


def add(db: Connection, instance_id: str, run_id: str, cost: int, now: int) -> int:
    added = debit.insert().values(instance_id=instance_id, run_id=run_id, cost=cost, at=now)
    return int(db.execute(added.returning(debit.c.id)).scalar_one())


def find(db: Connection, debit_id: int, run_id: str) -> Row[Any] | None:
    return db.execute(select(debit).where(debit.c.id == debit_id, debit.c.run_id == run_id)).first()


def change(db: Connection, debit_id: int, **values: Any) -> None:
    db.execute(debit.update().where(debit.c.id == debit_id).values(values))


def spent_after(db: Connection, moment: int) -> dict[str, tuple[int, int]]:
    """By instance: the sum, and the time of the oldest debit in it."""
    query = select(debit.c.instance_id, func.sum(debit.c.cost), func.min(debit.c.at))
    rows = db.execute(query.where(debit.c.at > moment, debit.c.cost > 0).group_by(debit.c.instance_id))
    return {instance_id: (int(cost), oldest) for instance_id, cost, oldest in rows}
