"""An OTLP receiver on loopback."""

import threading
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import grpc
from opentelemetry.proto.collector.metrics.v1 import metrics_service_pb2 as metrics_pb
from opentelemetry.proto.collector.metrics.v1 import metrics_service_pb2_grpc as metrics_grpc
from opentelemetry.proto.collector.trace.v1 import trace_service_pb2 as trace_pb
from opentelemetry.proto.collector.trace.v1 import trace_service_pb2_grpc as trace_grpc

_REQUESTS = {
    "/v1/metrics": metrics_pb.ExportMetricsServiceRequest,
    "/v1/traces": trace_pb.ExportTraceServiceRequest,
}


def attributes(holder):
    return {pair.key: getattr(pair.value, pair.value.WhichOneof("value")) for pair in holder.attributes}


def points(metric):
    return getattr(metric, metric.WhichOneof("data")).data_points


class Receiver:
    """`variables` send a process's telemetry here. It may be read while that arrives."""

    def __init__(self):
        self.variables = {"OTEL_SDK_DISABLED": "false"}
        self.headers = {}
        self.received = b""
        self.resources = []
        self.spans = []
        self.metrics = {}
        """The latest of each."""
        self._keys = defaultdict(frozenset)
        self._lock = threading.Lock()

    def keys(self, metric):
        """The names of all the attributes that it came with."""
        return self._keys[metric]

    def take(self, request, headers):
        with self._lock:
            self.headers |= {name.lower(): value for name, value in headers}
            self.received += request.SerializeToString()
            for source in getattr(request, "resource_spans", ()):
                self.spans += [span for scope in source.scope_spans for span in scope.spans]
            for source in getattr(request, "resource_metrics", ()):
                self.resources.append(attributes(source.resource))
                latest = {metric.name: metric for scope in source.scope_metrics for metric in scope.metrics}
                for name, metric in latest.items():
                    self._keys[name] |= {key for point in points(metric) for key in attributes(point)}
                self.metrics = self.metrics | latest

    @contextmanager
    def http(self):
        receiver = self

        class Handler(BaseHTTPRequestHandler):
            def do_POST(self):
                body = self.rfile.read(int(self.headers["content-length"]))
                receiver.take(_REQUESTS[self.path].FromString(body), self.headers.items())
                self.send_response(200)
                self.send_header("content-length", "0")
                self.end_headers()

            def log_message(self, *_):
                pass

        with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
            threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
            try:
                yield self._at(server.server_port, "http/protobuf")
            finally:
                server.shutdown()

    @contextmanager
    def grpc(self):
        receiver = self

        class Servicer:
            def __init__(self, response):
                self._response = response

            def Export(self, request, context):
                receiver.take(request, context.invocation_metadata())
                return self._response()

        server = grpc.server(ThreadPoolExecutor(2))
        trace_grpc.add_TraceServiceServicer_to_server(Servicer(trace_pb.ExportTraceServiceResponse), server)
        metrics_grpc.add_MetricsServiceServicer_to_server(
            Servicer(metrics_pb.ExportMetricsServiceResponse), server
        )
        port = server.add_insecure_port("127.0.0.1:0")
        server.start()
        try:
            yield self._at(port, "grpc")
        finally:
            server.stop(None).wait()

    def _at(self, port, protocol):
        self.variables |= {
            "OTEL_EXPORTER_OTLP_ENDPOINT": f"http://127.0.0.1:{port}",
            "OTEL_EXPORTER_OTLP_PROTOCOL": protocol,
            "no_proxy": "127.0.0.1",
        }
        return self
