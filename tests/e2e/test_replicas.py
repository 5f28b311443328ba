"""Several APIs on one PostgreSQL serve one index and one backlog, whatever dies."""

import asyncio
import itertools
import time
from contextlib import AsyncExitStack, ExitStack, asynccontextmanager, suppress

import httpx2
import psycopg

from sniffarr.client.admin import Admin
from sniffarr.errors import SniffarrError
from sniffarr.lab.arr import LabArr
from sniffarr.lab.swarm import Share, running_swarm
from sniffarr.lab.torrents import invent
from sniffarr.serving import serving
from sniffarr.values import GIB, MIB, File
from tests.support import eventually, free_port, require
from tests.support.command import Sniffarr, crawl_flags
from tests.support.postgres import SEARCH_PATH, Postgres

TOKEN = "token"
CAP = 5


@asynccontextmanager
async def balancer(ports):
    """Gives each connection to the next port that answers, as a Service does."""
    turns = itertools.cycle(ports)

    async def copy(reader, writer):
        with suppress(ConnectionError):
            while data := await reader.read(MIB):
                writer.write(data)
        writer.close()

    async def relay(reader, writer):
        for port in itertools.islice(turns, len(ports)):
            with suppress(ConnectionError, asyncio.CancelledError):
                far_reader, far_writer = await asyncio.open_connection("127.0.0.1", port)
                await asyncio.gather(copy(reader, far_writer), copy(far_reader, writer))
                break
        writer.close()

    server = await asyncio.start_server(relay, "127.0.0.1", 0)
    try:
        yield f"http://127.0.0.1:{server.sockets[0].getsockname()[1]}"
    finally:
        server.close()


def films(numbers):
    return [Share(invent(f"Film.{1900 + n}.1080p.WEB", [File("film.mkv", GIB)]), 2) for n in numbers]


def stored(database):
    with psycopg.connect(database) as db:
        return sorted(row[0] for row in db.execute("SELECT infohash FROM release"))


async def keep_snatching(admin, instances):
    """Far more demand than the cap allows."""
    while True:
        for instance in instances:
            with suppress(SniffarrError):
                await admin.post(f"/instances/{instance}/runs", {"kind": "missing"})
        await asyncio.sleep(1)


async def test_two_apis_lose_nothing_and_overspend_nothing_when_one_dies_and_postgresql_restarts():
    require("initdb", SEARCH_PATH)
    ports, shares = [free_port(), free_port()], films(range(90))
    apps = [LabArr("radarr", time.time) for _ in range(3)]
    async with (
        running_swarm(6) as swarm,
        balancer(ports) as url,
        httpx2.AsyncClient(base_url=url, trust_env=False) as http,
        AsyncExitStack() as servers,
    ):
        with Postgres() as postgres, ExitStack() as stack:
            database = postgres.create()
            shared = {
                "SNIFFARR_API_TOKEN": TOKEN,
                "SNIFFARR_ADMIN_TOKEN": TOKEN,
                "SNIFFARR_FETCH_LEASE": "10s",
            }
            # Both meet an empty database at once, and one of them migrates it.
            apis = [
                stack.enter_context(
                    Sniffarr("-api", SNIFFARR_DB=database, SNIFFARR_ADDR=f"127.0.0.1:{port}", **shared)
                )
                for port in ports
            ]
            for api in apis:
                await api.url()
            client = shared | {"SNIFFARR_URL": url, "SNIFFARR_PEERS_INTERVAL": "5s"}
            flags = "-sniff", "-fetch", "-snatch", *crawl_flags([swarm.bootstrap])
            clients = [stack.enter_context(Sniffarr(*flags, **client)) for _ in range(2)]

            admin = Admin(http, TOKEN)
            await admin.put("/settings", await admin.get("/settings") | {"global_hourly_cap": CAP})
            instances = []
            for number, app in enumerate(apps):
                app_url = await servers.enter_async_context(serving(app.asgi))
                app.fill(50)
                body = {"kind": "radarr", "name": f"R{number}", "base_url": app_url, "api_key": app.api_key}
                instances.append((await admin.post("/instances", body))["id"])
            snatching = asyncio.create_task(keep_snatching(admin, instances))
            stack.callback(snatching.cancel)

            await swarm.share(shares[:30])
            await eventually(lambda: stored(database) and any(app.searches for app in apps), every=0.2)
            await swarm.share(shares[30:60])
            apis[0].kill()
            await asyncio.to_thread(postgres.stop)
            await swarm.share(shares[60:])
            await asyncio.to_thread(postgres.start)

            everything = sorted(share.torrent.infohash for share in shares)
            await eventually(lambda: stored(database) == everything, within=150, every=0.5)
            snatching.cancel()
            searches = sum(app.searches for app in apps)
            [used] = [cap["used"] for cap in await admin.get("/hourly-caps") if cap["scope"] == "global"]
            assert 0 < searches <= used <= CAP
            assert "Traceback" not in "".join(process.log for process in (*apis, *clients))
