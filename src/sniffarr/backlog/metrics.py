"""The backlog's Prometheus metrics. Those that describe stored state are in scrape.py."""

from collections.abc import Sequence
from dataclasses import replace
from math import isfinite

from prometheus_client import CollectorRegistry, Counter, Gauge, Histogram

from sniffarr.errors import InvalidInputError
from sniffarr.jobs import Job
from sniffarr.values import Clock

PREFIX = "snatcharr"
GLOBAL = "_global"
registry = CollectorRegistry()

_LONG = (0.1, 0.5, 1, 2.5, 5, 15, 30, 60, 120, 300, 900, 3600)


def _counter(name: str, description: str, *labels: str) -> Counter:
    return Counter(name, description, labels, namespace=PREFIX, registry=registry)


def _gauge(name: str, description: str, *labels: str) -> Gauge:
    return Gauge(name, description, labels, namespace=PREFIX, registry=registry)


def _seconds(name: str, description: str, *labels: str, buckets: Sequence[float] = _LONG) -> Histogram:
    return Histogram(name, description, labels, PREFIX, unit="seconds", registry=registry, buckets=buckets)


runs_queued = _counter("runs_queued", "Runs queued.")
runs_leased = _counter("runs_leased", "Leases given to workers.", "kind")
runs_finished = _counter("runs_finished", "Runs that ended.", "outcome")
lease_wait = _seconds("run_lease_wait", "Time from queueing a run to its first lease.", "kind")
searches_dispatched = _counter("searches_dispatched", "Searches that an app took.", "arr_instance", "kind")
budget_requests = _counter("budget_requests", "Requests for stamina.", "result")
deferrals = _counter("planner_deferrals", "Snatches that were due and held back.", "reason")
instance_failures = _counter(
    "planner_instance_failures", "Instances that a pass had to skip.", "arr_instance"
)
loop_failures = _counter("loop_failures", "Turns of a background loop that failed.", "loop")
loop_last_success = _gauge("loop_last_success_timestamp_seconds", "When a loop last ended well.", "loop")
loop_interval = _gauge("loop_interval_seconds", "The time between a loop's turns.", "loop")
worker_events = _counter("worker_events", "Events that workers reported.", "type")
events_unconfirmed = _counter("worker_events_unconfirmed", "Events that workers could not deliver.")

_FROM_WORKERS: dict[str, Counter | Histogram] = {
    "api_failures": _counter("worker_api_failures", "Calls from a worker to the API that failed.", "call"),
    "arr_request_errors": _counter(
        "worker_arr_request_errors", "Requests to an app that failed.", "app", "operation", "class"
    ),
    "circuit_opened": _counter("worker_circuit_opened", "Snatches cut short by failed commands.", "kind"),
    "run_duration": _seconds("worker_run_duration", "Time that a worker spent on a run.", "kind", "outcome"),
    "arr_request_duration": _seconds(
        "worker_arr_request_duration",
        "Time that a request to an app took.",
        "app",
        "operation",
        buckets=Histogram.DEFAULT_BUCKETS,
    ),
}


def take_from_worker(metric: str, labels: Sequence[str], value: float) -> None:
    """Workers have no port of their own, so they send their measurements here."""
    if not (isfinite(value) and value >= 0 and all(len(label) <= 40 for label in labels)):
        raise InvalidInputError("a measurement needs short labels and a value of 0 or more")
    try:
        instrument = _FROM_WORKERS[metric].labels(*labels)
    except (KeyError, ValueError) as error:
        raise InvalidInputError("no worker metric has that name and those labels") from error
    if isinstance(instrument, Counter):
        instrument.inc(value)
    else:
        instrument.observe(value)


def watched(job: Job, clock: Clock) -> Job:
    """The same job, counted as a loop."""
    loop_interval.labels(job.name).set(job.every)
    failures = loop_failures.labels(job.name)

    async def run() -> float | None:
        with failures.count_exceptions():
            wait = await job.run()
        loop_last_success.labels(job.name).set(clock())
        return wait

    return replace(job, run=run)
