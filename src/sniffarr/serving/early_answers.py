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


def tolerant(app: ASGIApp) -> ASGIApp:
    hypercorn.protocol.H2Protocol = _TolerantH2  # type: ignore[attr-defined]

    async def draining(scope: Scope, receive: Receive, send: Send) -> None:
        async def discard() -> None:
            while (await receive())["type"] == "http.request":
                pass

        async def send_freely(message: Message) -> None:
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

        await app(scope, receive, send_freely)

    return draining
