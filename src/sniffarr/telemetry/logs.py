"""JSON lines on standard error, from our loggers and our libraries' alike."""

import logging
import sys

import structlog
from opentelemetry import trace
from structlog.typing import EventDict, Processor

LEVELS = {"debug": logging.DEBUG, "info": logging.INFO, "warn": logging.WARNING, "error": logging.ERROR}


def _add_span(_logger: object, _method: str, event: EventDict) -> EventDict:
    span = trace.get_current_span().get_span_context()
    if span.is_valid:
        event["trace_id"] = trace.format_trace_id(span.trace_id)
        event["span_id"] = trace.format_span_id(span.span_id)
    return event


def start_logging(level: str) -> None:
    common: list[Processor] = [
        structlog.processors.TimeStamper("iso", key="time"),
        structlog.processors.add_log_level,
        _add_span,
        structlog.processors.format_exc_info,
        structlog.processors.EventRenamer("msg"),
    ]
    render = structlog.processors.JSONRenderer()
    structlog.configure(
        processors=[*common, render],
        wrapper_class=structlog.make_filtering_bound_logger(LEVELS[level]),
        logger_factory=structlog.WriteLoggerFactory(sys.stderr),
    )
    handler = logging.StreamHandler(sys.stderr)
    handler.setFormatter(
        structlog.stdlib.ProcessorFormatter(
            processor=render, foreign_pre_chain=[structlog.stdlib.add_logger_name, *common]
        )
    )
    # Below warnings, libraries log URLs with their keys, request bodies and addresses.
    logging.basicConfig(level=max(LEVELS[level], logging.WARNING), handlers=[handler], force=True)
    logging.captureWarnings(True)
