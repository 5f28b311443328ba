"""Spans and metrics of SQL statements. Arguments never enter them."""

import time
import weakref
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any

import sqlalchemy as sa
from opentelemetry import trace
from opentelemetry.metrics import CallbackOptions, Observation

from sniffarr.telemetry import meter, tracer

_MAX_TEXT = 2000  # a batch repeats its placeholders by the thousand

_function: ContextVar[str] = ContextVar("function", default="")
_pools: weakref.WeakKeyDictionary[sa.Engine, str] = weakref.WeakKeyDictionary()


def _open_connections(_: CallbackOptions) -> Iterable[Observation]:
    for engine, name in list(_pools.items()):
        if isinstance(pool := engine.pool, sa.QueuePool):
            yield Observation(pool.checkedout(), {"db.pool": name, "status": "inuse"})
            yield Observation(pool.checkedin(), {"db.pool": name, "status": "idle"})


def _pool_sizes(_: CallbackOptions) -> Iterable[Observation]:
    for engine, name in list(_pools.items()):
        if isinstance(engine.pool, sa.QueuePool):
            yield Observation(engine.pool.size(), {"db.pool": name})


_duration = meter.create_histogram(
    "db.client.operation.duration",
    "s",
    "Time of each SQL statement. By db.pool: write, read; db.operation.name; code.function.name.",
    explicit_bucket_boundaries_advisory=[0.0001, 0.001, 0.005, 0.01, 0.05, 0.1, 0.5, 1, 5, 10],
)
meter.create_observable_gauge(
    "db.sql.connection.open",
    [_open_connections],
    "{connection}",
    "Open database connections. By db.pool: write, read; status: inuse, idle.",
)
meter.create_observable_gauge(
    "db.sql.connection.max_open", [_pool_sizes], "{connection}", "Each pool's size. By db.pool: write, read."
)


@contextmanager
def issued_by(function: Callable[..., Any]) -> Iterator[None]:
    token = _function.set(getattr(function, "__name__", ""))
    try:
        yield
    finally:
        _function.reset(token)


def observe(engine: sa.Engine, pool: str) -> sa.Engine:
    _pools[engine] = pool

    @sa.event.listens_for(engine, "before_cursor_execute")
    def start(db: sa.Connection, *_: object) -> None:
        db.info["started"] = time.perf_counter()

    @sa.event.listens_for(engine, "after_cursor_execute")
    def finish(db: sa.Connection, _cursor: object, statement: str, *_: object) -> None:
        seconds = time.perf_counter() - db.info["started"]
        operation = statement[:20].split(None, 1)[0].upper()
        attributes = {"db.pool": pool, "db.operation.name": operation, "code.function.name": _function.get()}
        _duration.record(seconds, attributes)
        if trace.get_current_span().is_recording():
            tracer.start_span(
                operation,
                kind=trace.SpanKind.CLIENT,
                attributes=attributes | {"db.query.text": statement[:_MAX_TEXT]},
                start_time=time.time_ns() - int(seconds * 1e9),
            ).end()

    return engine
