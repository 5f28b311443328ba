"""Logs, traces and metrics. A feature declares its instruments on `meter`, beside its code."""

from opentelemetry import metrics, trace

meter = metrics.get_meter("sniffarr")
tracer = trace.get_tracer("sniffarr")
