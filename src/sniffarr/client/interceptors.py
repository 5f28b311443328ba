"""What stands between a generated client and the API."""

import asyncio
from collections.abc import AsyncIterator, Mapping
from typing import Any

from connectrpc.code import Code
from connectrpc.errors import ConnectError
from connectrpc.request import RequestContext
from pydantic import SecretStr
from pydantic.alias_generators import to_snake

Context = RequestContext[Any, Any]


class Bearer:
    def __init__(self, token: SecretStr) -> None:
        self._token = token

    async def on_start(self, ctx: Context) -> None:
        ctx.request_headers["authorization"] = f"Bearer {self._token.get_secret_value()}"

    async def on_end(self, _token: None, _ctx: Context, _error: Exception | None, /) -> None:
        pass


class Cancellable:
    """The library reports a cancelled task as a ConnectError, which a retry loop would outlive."""

    async def on_start(self, ctx: Context) -> int:
        return _cancellations()

    async def on_end(self, before: int, _ctx: Context, error: Exception | None, /) -> None:
        if error and _cancellations() > before:
            raise asyncio.CancelledError


def _cancellations() -> int:
    task = asyncio.current_task()
    return task.cancelling() if task else 0


class InProcess:
    """The end of the chain: it calls the handler where the network would have been."""

    def __init__(self, handlers: Mapping[str, object]) -> None:
        self._handlers = handlers

    def _call(self, request: Any, ctx: Context) -> Any:
        if not (handler := self._handlers.get(ctx.method.service_name)):
            raise ConnectError(Code.UNIMPLEMENTED, f"{ctx.method.service_name} is not served")
        return getattr(handler, to_snake(ctx.method.name))(request, ctx)

    async def intercept_unary(self, _next: Any, request: Any, ctx: Context, /) -> Any:
        try:
            async with asyncio.timeout(None if ctx.timeout_ms is None else ctx.timeout_ms / 1000):
                return await self._call(request, ctx)
        except TimeoutError as error:
            raise ConnectError(Code.DEADLINE_EXCEEDED, "Request timed out") from error

    intercept_client_stream = intercept_unary

    def intercept_bidi_stream(self, _next: Any, requests: Any, ctx: Context, /) -> AsyncIterator[Any]:
        responses: AsyncIterator[Any] = self._call(requests, ctx)
        return responses
