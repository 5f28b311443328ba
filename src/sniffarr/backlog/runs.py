"""Runs: how they are queued, how they end, and what is kept of them."""

from collections.abc import Sequence
from datetime import UTC, datetime
from enum import auto
from random import Random
from typing import Any, NamedTuple

from sqlalchemy import Connection, Row

from sniffarr.backlog import metrics, waits
from sniffarr.backlog.events import Level, Note, record
from sniffarr.backlog.fields import Choice, Model, new_id, plain
from sniffarr.backlog.policy import RunKind
from sniffarr.errors import ConflictError
from sniffarr.store.backlog import records, runs

MAX_SEED = (1 << 53) - 1
"""JavaScript keeps no larger integer whole."""
LISTS_KEPT = 50


class Status(Choice):
    QUEUED = auto()
    LEASED = auto()
    DONE = auto()
    FAILED = auto()
    CANCELLED = auto()


class Trigger(Choice):
    PLANNER = auto()
    QUICKIE = auto()
    PREVIEW = auto()


class Reason(Choice):
    """Why a candidate was not searched."""

    UNMONITORED = auto()
    UNRELEASED = auto()
    UNAVAILABLE = auto()
    RELEASE_DELAY = auto()
    TAG = auto()
    QUALITY_PROFILE = auto()
    IN_QUEUE = auto()
    RECENTLY_GRABBED = auto()
    AFTERGLOW = auto()
    PUSHED = auto()
    OVER_CAP = auto()
    NO_STAMINA = auto()
    SEARCH_FAILED = auto()
    CUT_SHORT = auto()
    NOT_SELECTED = auto()


class Target(Model):
    entity_type: str
    id: int
    title: str


class PreviewedTarget(Target):
    cost: int
    """A pack's cost sits on its first item."""


class PassedOver(Target):
    reason: Reason


class Run(Model):
    id: str
    instance_id: str
    kind: RunKind
    trigger: Trigger
    status: Status
    dry_run: bool
    seed: int
    quota: int
    """How many it goes after: the per-cycle count, less what foreplay took off."""
    leased_by: str | None
    lease_expires_at: datetime | None
    queued_at: datetime
    started_at: datetime | None
    finished_at: datetime | None
    searched_count: int
    """The wanted items that its searches covered."""
    pushed_count: int
    error: str | None
    deferred: str | None
    """Why the app was in no state to search."""
    previewed_targets: list[PreviewedTarget]
    passed_over_counts: dict[Reason, int]


class RunDetail(Run):
    passed_over: list[PassedOver]
    """Up to 2,000 of the candidates that were read and not searched. An instance's last 50 runs keep them."""


class Order(NamedTuple):
    """A run yet to be queued. Without a seed it gets a random one."""

    instance_id: str
    kind: RunKind
    trigger: Trigger
    quota: int
    per_cycle: int
    dry_run: bool
    seed: int = 0


def note(run: Row[Any], kind: str, detail: str, level: Level = Level.INFO) -> Note:
    return Note(run.instance_id, kind, detail, level, run.id)


def queue(db: Connection, now: int, rng: Random, orders: Sequence[Order]) -> list[str]:
    ids = [new_id(rng) for _ in orders]
    rows, notes = [], []
    for run_id, order in zip(ids, orders, strict=True):
        row = order._asdict() | {"id": run_id, "status": Status.QUEUED, "queued_at": now}
        del row["per_cycle"]
        rows.append(row | {"seed": order.seed or rng.randint(1, MAX_SEED)})
        what = order.trigger if order.trigger != Trigger.PLANNER else "dry run" if order.dry_run else "snatch"
        notes.append(Note(order.instance_id, "run_queued", f"{order.kind} {what}", run_id=run_id))
        if order.quota < order.per_cycle:
            paced = f"the line is busy: going after {order.quota} instead of {order.per_cycle}"
            notes.append(Note(order.instance_id, "snatch_paced", paced, run_id=run_id))
    runs.add(db, rows)
    record(db, now, *notes)
    for kind in RunKind:
        started = [o.instance_id for o in orders if o.kind == kind and o.trigger != Trigger.PREVIEW]
        records.instances.change(db, started, **{f"{kind}_queued_at": now})
    metrics.runs_queued.inc(len(rows))
    return ids


def finish(db: Connection, now: int, run: Row[Any], status: Status, detail: str, outcome: str = "") -> None:
    failed = status == Status.FAILED
    error = plain(detail) if failed else None
    runs.change(db, run.id, status=status, finished_at=now, lease_expires_at=None, error=error)
    record(db, now, note(run, "run_finished", f"{status}: {detail}", Level.ERROR if failed else Level.INFO))
    metrics.runs_finished.labels(outcome or status).inc()
    if failed and run.trigger != Trigger.PREVIEW:
        _open_circuit(db, now, run)


def _open_circuit(db: Connection, now: int, run: Row[Any]) -> None:
    failures = records.instances.get(db, run.instance_id).failures + 1
    closes_at = now + waits.backoff(failures)
    records.instances.change(db, [run.instance_id], failures=failures, circuit_closes_at=closes_at)
    when = f"{datetime.fromtimestamp(closes_at, UTC):%Y-%m-%d %H:%M} UTC"
    record(
        db,
        now,
        note(run, "snatch_backoff", f"failed run {failures}: the circuit closes at {when}", Level.WARN),
    )


def cancel(db: Connection, now: int, run_id: str) -> None:
    """Its worker learns of it at its next call, and can pay for no further search."""
    run = runs.get(db, run_id)
    if run.status in runs.ACTIVE:
        finish(db, now, run, Status.CANCELLED, "by request")
    elif run.status != Status.CANCELLED:
        raise ConflictError(f"the run has already ended as {run.status}")


def cancel_all(db: Connection, now: int, instance_id: str, why: str) -> None:
    for run in runs.active(db):
        if run.instance_id == instance_id:
            finish(db, now, run, Status.CANCELLED, why)


def latest(db: Connection, instance_id: str | None, limit: int, offset: int) -> list[Run]:
    rows = runs.latest(db, instance_id, limit, offset)
    previewed = runs.lists(db, [row.number for row in rows], "previewed_targets")
    return [Run(**row._asdict(), previewed_targets=previewed.get(row.number, [])) for row in rows]


def detail(db: Connection, run_id: str) -> RunDetail:
    row = runs.get(db, run_id)
    names = ("previewed_targets", "passed_over")
    lists = {name: runs.lists(db, [row.number], name).get(row.number, []) for name in names}
    return RunDetail(**row._asdict(), **lists)
