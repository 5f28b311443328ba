"""Let an application answer before it has read the request, as a 401 or a refused size does.

In hypercorn 0.18 the rest of such a body stalls the connection, or on HTTP/2 crashes it, and every other
call on that connection goes with it.
"""

import asyncio
from typing import Any

import hypercorn.protocol
from hypercorn.protocol.h2 import H2Protocol
from starlette.types import ASGIApp, Message, Receive, Scope, Send


class _Ended:
    async def handle(self, _event: object) -> None:
        pass


class _Streams(dict[int, Any]):
    def __missing__(self, _stream_id: int) -> _Ended:
        return _Ended()


class _TolerantH2(H2Protocol):
    """Drops the data of a stream that has been answered."""

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.streams = _Streams()


def _has_http1_body(scope: Scope) -> bool:
    headers = dict(scope["headers"]) if scope.get("http_version") == "1.1" else {}
    return b"transfer-encoding" in headers or headers.get(b"content-length", b"0") != b"0"


def tolerant(app: ASGIApp) -> ASGIApp:
    hypercorn.protocol.H2Protocol = _TolerantH2  # type: ignore[attr-defined]

    async def draining(scope: Scope, receive: Receive, send: Send) -> None:
        unread = _has_http1_body(scope)

        async def receive_noting_the_end() -> Message:
            nonlocal unread
            message = await receive()
            unread = unread and message.get("more_body", False)
            return message

        async def discard() -> None:
            while (await receive())["type"] == "http.request":
                pass

        async def send_freely(message: Message) -> None:
            # hypercorn may hang up after such an answer, and a client that is not told reuses the connection.
            if message["type"] == "http.response.start" and unread:
                message = {**message, "headers": [*message.get("headers", ()), (b"connection", b"close")]}
            # Ending a response puts a message on the request's queue, which an unread body has filled.
            if message["type"] == "http.response.trailers" or (
                message["type"] == "http.response.body" and not message.get("more_body")
            ):
                drain = asyncio.create_task(discard())
                try:
                    await send(message)
                finally:
                    drain.cancel()
            else:
                await send(message)

        await app(scope, receive_noting_the_end, send_freely)

    return draining
