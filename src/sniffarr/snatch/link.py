"""The worker's line to the API, and the measurements that it sends along it."""

from collections import deque
from collections.abc import Awaitable, Callable
from typing import TypeVar

from connectrpc.code import Code
from connectrpc.errors import ConnectError

from sniffarr.gen.sniffarr.v1.worker_connect import WorkerServiceClient
from sniffarr.gen.sniffarr.v1.worker_pb import Measurement, ReportMetricsRequest

T = TypeVar("T")
Sleep = Callable[[float], Awaitable[None]]

_TIMEOUT_MS = 20_000
_RETRY_WAITS = (1, 5, 15)
_TRANSIENT = (Code.UNAVAILABLE, Code.DEADLINE_EXCEEDED, Code.UNKNOWN)
_MEASUREMENTS_KEPT = 10_000


class LeaseLostError(Exception):
    """The run was cancelled, or is another worker's by now."""


class Link:
    def __init__(self, client: WorkerServiceClient, sleep: Sleep) -> None:
        self.client = client
        self._sleep = sleep
        self._unsent: deque[Measurement] = deque(maxlen=_MEASUREMENTS_KEPT)

    async def call(self, method: Callable[..., Awaitable[T]], request: object) -> T:
        try:
            return await method(request, timeout_ms=_TIMEOUT_MS)
        except ConnectError as error:
            self.measure("api_failures", 1, method.__name__)
            if error.code is Code.FAILED_PRECONDITION:
                raise LeaseLostError from error
            raise

    async def insist(self, method: Callable[..., Awaitable[T]], request: object) -> T:
        """For a call that is safe to repeat, and worth waiting out a restart of the API."""
        for wait in _RETRY_WAITS:
            try:
                return await self.call(method, request)
            except ConnectError as error:
                if error.code not in _TRANSIENT:
                    raise
            await self._sleep(wait)
        return await self.call(method, request)

    def measure(self, metric: str, value: float, *labels: str) -> None:
        """Kept until the API can be reached. If too many gather, the oldest are dropped."""
        self._unsent.append(Measurement(metric=metric, labels=list(labels), value=max(0.0, value)))

    async def send_measurements(self) -> None:
        if batch := list(self._unsent):
            self._unsent.clear()
            await self.call(self.client.report_metrics, ReportMetricsRequest(measurements=batch))
