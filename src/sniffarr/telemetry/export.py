"""Traces and metrics over OTLP, as the standard OTEL_* variables say."""

import logging
import os
import threading
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from importlib.metadata import entry_points, version
from typing import Any

import structlog
from opentelemetry import metrics, trace
from opentelemetry.sdk.metrics import MeterProvider
from opentelemetry.sdk.metrics.export import PeriodicExportingMetricReader
from opentelemetry.sdk.metrics.view import DropAggregation, View
from opentelemetry.sdk.resources import Resource
from opentelemetry.sdk.trace import TracerProvider
from opentelemetry.sdk.trace.export import BatchSpanProcessor

from sniffarr.errors import InvalidInputError
from sniffarr.values import MINUTE

log = structlog.get_logger()

_FLUSH_WAIT = 1.0
_DOWN_FOR = 2 * MINUTE  # metrics leave once a minute, so an endpoint that is down draws a complaint sooner
_OTLP = {"http/protobuf": "otlp_proto_http", "grpc": "otlp_proto_grpc"}
# The second complains of a full queue while the first is retrying.
_COMPLAINERS = ("opentelemetry.exporter", "opentelemetry.sdk._shared_internal")


class _Complaints(logging.Handler):
    """An exporter complains of every batch that it cannot deliver. The log hears of the first."""

    def __init__(self) -> None:
        super().__init__(logging.WARNING)
        self._latest: float | None = None

    @property
    def recent(self) -> bool:
        return self._latest is not None and time.monotonic() - self._latest < _DOWN_FOR

    def emit(self, record: logging.LogRecord) -> None:
        if self._latest is None:
            log.warning(
                "telemetry cannot be delivered: check OTEL_EXPORTER_OTLP_ENDPOINT, or set OTEL_SDK_DISABLED=true"
            )
        self._latest = time.monotonic()


def _refuse_headers(_: logging.LogRecord) -> bool:
    # The SDK would go on without the header, and log it with its key.
    raise InvalidInputError("OTEL_EXPORTER_OTLP_HEADERS: expected name=value pairs with commas between")


def _variable(name: str, default: str) -> str:
    return os.environ.get(name, "").strip().lower() or default


def _otlp(signal: str) -> str:
    own = f"OTEL_EXPORTER_OTLP_{signal.upper()}_PROTOCOL"
    variable = own if _variable(own, "") else "OTEL_EXPORTER_OTLP_PROTOCOL"
    if (protocol := _variable(variable, "http/protobuf")) not in _OTLP:
        raise InvalidInputError(f"{variable}: expected {' or '.join(_OTLP)}")
    return _OTLP[protocol]


def _exporters(signal: str) -> Iterator[Any]:
    variable = f"OTEL_{signal.upper()}_EXPORTER"
    for name in map(str.strip, _variable(variable, "otlp").split(",")):
        if name not in ("otlp", "console", "none"):
            raise InvalidInputError(f"{variable}: expected otlp, console or none")
        entry = _otlp(signal) if name == "otlp" else name
        for point in entry_points(group=f"opentelemetry_{signal}_exporter", name=entry):
            yield point.load()()


def _providers() -> tuple[TracerProvider, MeterProvider]:
    # The variables win over our defaults.
    resource = Resource({"service.version": version("sniffarr")}).merge(Resource.create())
    if str(resource.attributes["service.name"]).startswith("unknown_service"):
        resource = resource.merge(Resource({"service.name": "sniffarr"}))
    tracers = TracerProvider(resource=resource, shutdown_on_exit=False)
    for exporter in _exporters("traces"):
        tracers.add_span_processor(BatchSpanProcessor(exporter))
    readers = [PeriodicExportingMetricReader(exporter) for exporter in _exporters("metrics")]
    # The RPC client's HTTP library reports on its own threads.
    views = [View(instrument_name="rust.*", aggregation=DropAggregation())]
    return tracers, MeterProvider(readers, resource, shutdown_on_exit=False, views=views)


def _flush(providers: Iterable[TracerProvider | MeterProvider], complaints: _Complaints) -> None:
    """In daemon threads, so that an endpoint that is down cannot hold up the exit."""
    flushes = [threading.Thread(target=provider.shutdown, daemon=True) for provider in providers]
    deadline = time.monotonic() + _FLUSH_WAIT
    for flush in flushes:
        flush.start()
    for flush in flushes:
        while flush.is_alive() and not complaints.recent and time.monotonic() < deadline:
            flush.join(0.01)


@contextmanager
def exporting() -> Iterator[None]:
    if _variable("OTEL_SDK_DISABLED", "false") == "true":
        yield
        return
    logging.getLogger("opentelemetry.util.re").addFilter(_refuse_headers)
    try:
        tracers, meters = _providers()
    except InvalidInputError:
        raise
    except Exception as error:  # the SDK has no common class for them
        raise InvalidInputError(f"an OTEL_* variable cannot be used: {error}") from error
    finally:
        logging.getLogger("opentelemetry.util.re").removeFilter(_refuse_headers)
    # Only now: until here they speak of settings, and should be heard.
    complaints = _Complaints()
    for logger in map(logging.getLogger, _COMPLAINERS):
        logger.addHandler(complaints)
        logger.propagate = False
    trace.set_tracer_provider(tracers)
    metrics.set_meter_provider(meters)
    try:
        yield
    finally:
        _flush((tracers, meters), complaints)
