"""What the crawl's end-to-end tests share."""

import asyncio
import base64
import json
import socket
import subprocess
import sys
from contextlib import asynccontextmanager, suppress
from pathlib import Path
from xml.etree import ElementTree

from sniffarr.lab.torrents import from_disk
from sniffarr.values import MIB
from tests.support import eventually, require

ROOT = Path(__file__).parents[2]
TORZNAB_TOKEN = "torznab-token"


def real_film(directory, name):
    """A torrent with a payload, large enough for the first filter."""
    directory.mkdir(exist_ok=True)
    with (directory / name).open("wb") as film:
        film.truncate(51 * MIB)
    return from_disk(directory / name, piece_length=MIB)


def _infohashes(answer):
    return {base64.b64decode(release["infohash"]) for release in answer.get("releases", [])}


async def releases(api):
    return (await api.call("SearchService/Search", {"limit": 500})).get("releases", [])


async def searchable(api):
    return _infohashes({"releases": await releases(api)})


async def until_searchable(api, torrents):
    wanted = {torrent.infohash for torrent in torrents}

    async def complete():
        return wanted <= await searchable(api)

    await eventually(complete, within=120, every=0.25)


async def _output(*command):
    return await asyncio.to_thread(subprocess.check_output, command, cwd=ROOT)


async def search_every_way(url, query):
    """The infohashes that each kind of client finds."""
    method, request = f"{url}/sniffarr.v1.SearchService/Search", json.dumps({"query": query})
    curl = (require("curl"), "--silent", "--fail", "--noproxy", "*")
    buf = (Path(sys.executable).with_name("buf"), "curl", "--schema", ".", "--http2-prior-knowledge", "-d")
    *answers, feed = await asyncio.gather(
        _output(*curl, "-H", "Content-Type: application/json", "-d", request, method),
        _output(*buf, request, "--protocol", "grpc", method),
        _output(*buf, request, "--protocol", "grpcweb", method),
        _output(*curl, f"{url}/torznab/api?t=search&q={query}&apikey={TORZNAB_TOKEN}"),
    )
    attributes = ElementTree.fromstring(feed).iterfind(".//{*}attr[@name='infohash']")
    by_torznab = {bytes.fromhex(attribute.get("value")) for attribute in attributes}
    return [*(_infohashes(json.loads(answer)) for answer in answers), by_torznab]


@asynccontextmanager
async def wiretap(port):
    """A relay to `port`. Gives its URL, and all that passed: a bytearray for each connection and direction."""
    recordings = []

    async def copy(reader, writer):
        recordings.append(recording := bytearray())
        with suppress(ConnectionError):
            while data := await reader.read(MIB):
                recording += data
                writer.write(data)
        writer.close()

    async def relay(reader, writer):
        with suppress(ConnectionError, asyncio.CancelledError):
            far_reader, far_writer = await asyncio.open_connection("127.0.0.1", port)
            await asyncio.gather(copy(reader, far_writer), copy(far_reader, writer))
        writer.close()

    server = await asyncio.start_server(relay, "127.0.0.1", 0)
    try:
        yield f"http://127.0.0.1:{server.sockets[0].getsockname()[1]}", recordings
    finally:
        server.close()


def addresses_in(data, hosts):
    """Those of `hosts` that `data` holds, as text or packed."""
    return {host for host in hosts if host.encode() in data or socket.inet_aton(host) in data}
