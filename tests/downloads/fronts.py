"""The web servers that owners put in front of their clients."""

import asyncio
import base64
from contextlib import closing

import httpx2
from starlette.applications import Starlette
from starlette.responses import Response
from starlette.routing import Route

from tests.downloads.daemons import PASSWORD, USER

_BASIC = f"Basic {base64.b64encode(f'{USER}:{PASSWORD}'.encode()).decode()}"
_HOP_BY_HOP = ("host", "connection", "content-length", "content-encoding", "transfer-encoding")


def scgi_gateway(port):
    """rTorrent speaks only SCGI, and knows no passwords."""

    async def forward(request):
        if request.headers.get("Authorization") != _BASIC:
            return Response(status_code=401)
        body = await request.body()
        head = b"CONTENT_LENGTH\0%d\0SCGI\x001\0" % len(body)
        reader, writer = await asyncio.open_connection("127.0.0.1", port)
        with closing(writer):
            writer.write(b"%d:%s,%s" % (len(head), head, body))
            answer = (await reader.read()).partition(b"\r\n\r\n")[2]
        return Response(answer, 200 if answer else 502, media_type="text/xml")

    return Starlette(routes=[Route("/RPC2", forward, methods=["POST"])])


def reverse_proxy(url, base, seen=None):
    """Serves `url` under `base` without telling it so. `seen` gets each request's path and body."""

    def end_to_end(headers):
        return {name: value for name, value in headers.items() if name not in _HOP_BY_HOP}

    async def forward(request):
        path, body = f"/{request.path_params['path']}", await request.body()
        if seen is not None:
            seen.append(f"{path} {body.decode()}")
        async with httpx2.AsyncClient(verify=False, trust_env=False, timeout=60) as http:
            answer = await http.request(
                request.method,
                url + path,
                params=request.url.query,
                headers=end_to_end(request.headers),
                content=body,
            )
        return Response(answer.content, answer.status_code, end_to_end(answer.headers))

    return Starlette(routes=[Route(base + "/{path:path}", forward, methods=["GET", "POST"])])
