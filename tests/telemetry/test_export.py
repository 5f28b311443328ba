"""The OTEL_* variables, in a small process of their own: providers can be set only once."""

import json
import socket
import subprocess
import sys

import pytest

from sniffarr.errors import InvalidInputError
from sniffarr.telemetry.export import exporting
from tests.support import free_port
from tests.support.command import Sniffarr, environment
from tests.support.otlp import Receiver

PROGRAM = """
import sys, structlog
from opentelemetry import metrics, trace
from sniffarr.telemetry import export, logs, meter, tracer

logs.start_logging("info")
with export.exporting():
    for _ in range(int(sys.argv[1])):
        with tracer.start_as_current_span("work"):
            meter.create_counter("work").add(1)
            structlog.get_logger().info("inside")
        trace.get_tracer_provider().force_flush()
        metrics.get_meter_provider().force_flush()
    with tracer.start_as_current_span("last words"):
        pass
    structlog.get_logger().info("outside")
"""


def log_of(rounds, **variables):
    done = subprocess.run(
        [sys.executable, "-c", PROGRAM, str(rounds)],
        env=environment({"OTEL_SDK_DISABLED": "false", "no_proxy": "127.0.0.1"} | variables),
        capture_output=True,
        check=True,
        timeout=90,
    )
    return [json.loads(line) for line in done.stderr.splitlines()]


def test_the_standard_variables_are_obeyed_and_a_log_line_names_its_span():
    with Receiver().http() as receiver:
        inside, outside = log_of(
            1,
            **receiver.variables,
            OTEL_SERVICE_NAME="attic",
            OTEL_RESOURCE_ATTRIBUTES="site=home,service.version=mine",
            OTEL_EXPORTER_OTLP_HEADERS="X-Scope=a%20b",
        )
    span = receiver.spans[0]
    assert (inside["trace_id"], inside["span_id"]) == (span.trace_id.hex(), span.span_id.hex())
    assert "trace_id" not in outside
    assert receiver.headers["x-scope"] == "a b"
    assert (
        receiver.resources[0].items()
        >= {"service.name": "attic", "site": "home", "service.version": "mine"}.items()
    )


def test_the_sampler_and_each_signals_exporter_can_be_chosen():
    with Receiver().http() as receiver:
        log_of(
            1,
            **receiver.variables,
            OTEL_TRACES_SAMPLER="traceidratio",
            OTEL_TRACES_SAMPLER_ARG="0",
            OTEL_METRICS_EXPORTER=" None",
        )
    assert receiver.received == b""


def test_an_unreachable_endpoint_is_warned_of_once():
    records = log_of(
        3, OTEL_EXPORTER_OTLP_ENDPOINT=f"http://127.0.0.1:{free_port()}", OTEL_EXPORTER_OTLP_TIMEOUT="0.1"
    )
    (warning,) = [record["msg"] for record in records if record["level"] != "info"]
    assert "OTEL_EXPORTER_OTLP_ENDPOINT" in warning


@pytest.mark.parametrize("protocol", ["http/protobuf", "grpc"])
def test_an_endpoint_that_never_answers_does_not_hold_up_the_exit(protocol):
    with socket.create_server(("127.0.0.1", 0)) as mute:
        records = log_of(
            0,
            OTEL_EXPORTER_OTLP_ENDPOINT=f"http://127.0.0.1:{mute.getsockname()[1]}",
            OTEL_EXPORTER_OTLP_PROTOCOL=protocol,
            OTEL_EXPORTER_OTLP_TIMEOUT="3600",
        )
    assert records[0]["msg"] == "outside"


async def test_with_the_sdk_disabled_nothing_connects(sqlite_location):
    with socket.create_server(("127.0.0.1", 0)) as collector:
        variables = {
            "OTEL_SDK_DISABLED": "True ",
            "OTEL_EXPORTER_OTLP_ENDPOINT": f"http://127.0.0.1:{collector.getsockname()[1]}",
            "OTEL_METRIC_EXPORT_INTERVAL": 10,
            "OTEL_BSP_SCHEDULE_DELAY": 10,
        }
        with Sniffarr("-api", "-ui", "-snatch", SNIFFARR_DB=sqlite_location, **variables) as sniffarr:
            await sniffarr.url("UI")
            await sniffarr.call("HealthService/Health")
            assert sniffarr.stop() == 0
        collector.setblocking(False)
        with pytest.raises(BlockingIOError):
            collector.accept()


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("OTEL_TRACES_EXPORTER", "zipkin"),
        ("OTEL_EXPORTER_OTLP_PROTOCOL", "http/json"),
        ("OTEL_EXPORTER_OTLP_TRACES_PROTOCOL", "udp"),
        ("OTEL_EXPORTER_OTLP_HEADERS", "Authorization: hunter2"),
    ],
)
def test_a_variable_that_cannot_be_used_stops_the_start_and_is_not_quoted(name, value, monkeypatch, caplog):
    monkeypatch.setenv("OTEL_EXPORTER_OTLP_ENDPOINT", f"http://127.0.0.1:{free_port()}")
    monkeypatch.setenv(name, value)
    with pytest.raises(InvalidInputError, match=f"^{name}: expected") as refusal, exporting():
        pass
    assert value not in str(refusal.value) + caplog.text
