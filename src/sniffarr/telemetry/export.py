"""Traces and metrics over OTLP, as the standard OTEL_* variables say."""

import logging
import os
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.metadata import entry_points, version
from typing import Any

import structlog
from opentelemetry import metrics, trace
from opentelemetry.sdk.metrics import MeterProvider
from opentelemetry.sdk.metrics.export import PeriodicExportingMetricReader
from opentelemetry.sdk.resources import Resource
from opentelemetry.sdk.trace import TracerProvider
from opentelemetry.sdk.trace.export import BatchSpanProcessor

from sniffarr.errors import InvalidInputError

log = structlog.get_logger()

_FLUSH_WAIT = 0.7
_OTLP = {"http/protobuf": "otlp_proto_http", "grpc": "otlp_proto_grpc"}


class _WarnOnce(logging.Handler):
    """An exporter complains of every batch that it cannot deliver."""

    warned = False

    def emit(self, record: logging.LogRecord) -> None:
        if not self.warned:
            self.warned = True
            log.warning(
                "telemetry cannot be delivered: check OTEL_EXPORTER_OTLP_ENDPOINT, or set OTEL_SDK_DISABLED=true"
            )


def _variable(name: str, default: str) -> str:
    return os.environ.get(name, "").strip().lower() or default


def _exporters(signal: str) -> Iterator[Any]:
    variable = f"OTEL_{signal.upper()}_EXPORTER"
    for name in map(str.strip, _variable(variable, "otlp").split(",")):
        if name == "otlp":
            general = _variable("OTEL_EXPORTER_OTLP_PROTOCOL", "http/protobuf")
            name = _OTLP.get(_variable(f"OTEL_EXPORTER_OTLP_{signal.upper()}_PROTOCOL", general), "")
            if not name:
                raise InvalidInputError(f"OTEL_EXPORTER_OTLP_PROTOCOL: expected {' or '.join(_OTLP)}")
        if name not in ("none", "console", *_OTLP.values()):
            raise InvalidInputError(f"{variable}: expected otlp, console or none")
        for point in entry_points(group=f"opentelemetry_{signal}_exporter", name=name):
            yield point.load()()


@contextmanager
def exporting() -> Iterator[None]:
    if _variable("OTEL_SDK_DISABLED", "false") == "true":
        yield
        return
    complaints = logging.getLogger("opentelemetry.exporter")
    complaints.addHandler(_WarnOnce(logging.WARNING))
    complaints.propagate = False

    # The variables win over our defaults.
    resource = Resource.create({"service.version": version("sniffarr")})
    if str(resource.attributes["service.name"]).startswith("unknown_service"):
        resource = resource.merge(Resource({"service.name": "sniffarr"}))
    tracers = TracerProvider(resource=resource, shutdown_on_exit=False)
    for exporter in _exporters("traces"):
        tracers.add_span_processor(BatchSpanProcessor(exporter))
    readers = [PeriodicExportingMetricReader(exporter) for exporter in _exporters("metrics")]
    meters = MeterProvider(readers, resource, shutdown_on_exit=False)
    trace.set_tracer_provider(tracers)
    metrics.set_meter_provider(meters)
    try:
        yield
    finally:
        # In daemon threads, so that an endpoint that is down cannot hold up the exit.
        flushes = [threading.Thread(target=provider.shutdown, daemon=True) for provider in (tracers, meters)]
        for flush in flushes:
            flush.start()
        for flush in flushes:
            flush.join(_FLUSH_WAIT / len(flushes))
