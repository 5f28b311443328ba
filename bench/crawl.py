"""The crawl, beside what a user would script on libtorrent alone, on one swarm.

36 real libtorrent nodes on loopback share 2,000 invented releases, two peers each, of all versions and reaches,
beside 40 dead infohashes.
Ours is the installed command, `-api -sniff -fetch` in one process on SQLite, from its first log line as a
crawler until all is stored; CPU time is that of all its threads. The baseline then samples every node each
second and adds each new infohash as a magnet, with the same tuning of the peer wire; it stores nothing. Queries
are counted by the nodes that receive them, less their own.
"""

import asyncio
import multiprocessing
import os
import random
import socket
import sqlite3
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from contextlib import closing
from itertools import product
from pathlib import Path
from typing import NamedTuple

import libtorrent as lt
import psutil
from rich.progress import Progress

from bench.report import Row, console
from sniffarr.crawl.session import DIALLING
from sniffarr.lab.catalogue import RELEASES
from sniffarr.lab.swarm import ISOLATED, Share, running_swarm
from sniffarr.lab.torrents import Version, bencode, invent
from tests.support.command import Sniffarr, crawl_flags

NODES = 36
TORRENTS = 2000
STALLED = 20
"""A crawl that has found nothing new for so many seconds is over."""
DEFAULT_COMMITS = {"SNIFFARR_COMMIT_INTERVAL": ""}  # tests shorten it
QUERIES = ("ping", "find_node", "get_peers", "announce_peer", "sample_infohashes")


class Crawl(NamedTuple):
    found: set[bytes]
    cpu: float


def invent_releases(count):
    rng = random.Random(1)
    models = [release for release in RELEASES if not release.rejection]
    versions = rng.choices([Version.V1, Version.HYBRID, Version.V2], [90, 8, 2], k=count)
    picks = zip(rng.choices(models, k=count), versions, strict=True)
    return [invent(f"{model.name} [{n}]", model.files, version) for n, (model, version) in enumerate(picks)]


def add_dead_infohashes(swarm, count):
    """libtorrent all but never samples the highest infohashes that it holds, so let those be dead ones."""
    with socket.socket(type=socket.SOCK_DGRAM) as udp:
        udp.bind(("127.79.0.1", 0))
        udp.settimeout(10)

        def ask(node, query, **arguments):
            message = {"t": "t", "y": "q", "ro": 1, "q": query, "a": {"id": bytes(range(20)), **arguments}}
            udp.sendto(bencode(message), node.address)
            return lt.bdecode(udp.recv(2048))[b"r"]

        for node, number in product(swarm.nodes, range(count)):
            infohash = b"\xff" * 18 + number.to_bytes(2)
            token = ask(node, "get_peers", info_hash=infohash)[b"token"]
            ask(node, "announce_peer", info_hash=infohash, port=9, token=token)


def queries_from_outside(swarm):
    total = 0
    for node in swarm.nodes:
        node.session.pop_alerts()
        node.session.post_session_stats()
        stats = []
        while not stats:
            node.session.wait_for_alert(1000)
            stats = [a.values for a in node.session.pop_alerts() if isinstance(a, lt.session_stats_alert)]
        total += sum(stats[0][f"dht.dht_{query}_in"] - stats[0][f"dht.dht_{query}_out"] for query in QUERIES)
    return total


def cpu_seconds(process):
    return sum(process.cpu_times()[:2])


async def ours(swarm, count, **variables):
    with (
        tempfile.TemporaryDirectory() as folder,
        Sniffarr(
            "-api",
            "-sniff",
            "-fetch",
            *crawl_flags([swarm.bootstrap]),
            SNIFFARR_DB=Path(folder, "db"),
            **DEFAULT_COMMITS | variables,
        ) as sniffarr,
        Progress(console=console, transient=True) as bar,
    ):
        await sniffarr.logged("crawling")
        process = psutil.Process(sniffarr.process.pid)
        started, task = cpu_seconds(process), bar.add_task("sniffarr", total=count)
        found, cpu, progressed = [], 0, time.monotonic()
        with closing(sqlite3.connect(Path(folder, "db"))) as db:
            while len(found) < count and time.monotonic() - progressed < STALLED:
                await asyncio.sleep(0.25)
                stored = db.execute("SELECT infohash FROM release").fetchall()
                if len(stored) > len(found):
                    found, cpu, progressed = stored, cpu_seconds(process) - started, time.monotonic()
                    bar.update(task, completed=len(found))
        return Crawl({infohash for (infohash,) in found}, cpu)


def scripted(nodes, count):
    alerts = lt.alert_category.status | lt.alert_category.dht_operation
    own = {"listen_interfaces": "127.0.0.1:0", "alert_mask": alerts, "alert_queue_size": 100_000}
    session = lt.session(ISOLATED | DIALLING | own | {"connection_speed": 2000, "connections_limit": 3300})
    for node in nodes:
        session.add_dht_node(node)

    met, found, cpu = set(), set(), 0
    started, progressed, sampled = time.process_time(), time.monotonic(), 0
    while len(found) < count and time.monotonic() - progressed < STALLED:
        if time.monotonic() - sampled > 1:
            sampled = time.monotonic()
            for node in nodes:
                session.dht_sample_infohashes(node, lt.sha1_hash(bytes(20)))
        time.sleep(0.1)
        for alert in session.pop_alerts():
            if isinstance(alert, lt.dht_sample_infohashes_alert):
                for infohash in {str(sample) for sample in alert.samples} - met:
                    met.add(infohash)
                    magnet = lt.parse_magnet_uri(f"magnet:?xt=urn:btih:{infohash}")
                    magnet.flags, magnet.save_path = lt.torrent_flags.default_dont_download, os.devnull
                    session.add_torrent(magnet).force_dht_announce()
            elif isinstance(alert, lt.metadata_received_alert | lt.torrent_conflict_alert):
                conflict = isinstance(alert, lt.torrent_conflict_alert)
                hashes = (alert.metadata if conflict else alert.handle).info_hashes()
                found.add((hashes.v1 if hashes.has_v1() else hashes.v2).to_bytes()[:20])
                session.remove_torrent(alert.handle)
                cpu, progressed = time.process_time() - started, time.monotonic()
    return Crawl(found, cpu)


async def baseline(swarm, count):
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as process, console.status("baseline"):
        return await asyncio.wrap_future(process.submit(scripted, [n.address for n in swarm.nodes], count))


async def compare(count):
    async with running_swarm(NODES) as swarm:
        with console.status("sharing"):
            await swarm.share(Share(torrent, peers=2) for torrent in invent_releases(count))
            add_dead_infohashes(swarm, count // 50)
        crawls = []
        # Ours first: the baseline announces itself, and would leave a dead peer on every torrent.
        for crawl in (ours, baseline):
            before = queries_from_outside(swarm)
            found, cpu = await crawl(swarm, count)
            crawls.append((found, (queries_from_outside(swarm) - before) / len(found), len(found) / cpu))
        return crawls


def run(scale):
    count = max(20, int(TORRENTS * scale))
    (found, queries, speed), (their_found, their_queries, their_speed) = asyncio.run(compare(count))
    yield Row(
        f"Torrents found, of {count:,}",
        f"{len(found):,}",
        f"{len(their_found):,}",
        "all of the baseline's",
        found >= their_found,
    )
    yield Row(
        "DHT queries a torrent",
        f"{queries:.1f}",
        f"{their_queries:.1f}",
        "a fifth of the baseline's",
        queries <= their_queries / 5,
    )
    yield Row(
        "Torrents a CPU-second", f"{speed:.0f}, stored", f"{their_speed:.0f}, not stored", "200", speed >= 200
    )
