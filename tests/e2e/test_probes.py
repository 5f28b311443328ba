"""The installed command probes a season pack in the lab's swarm, and gives back what it took."""

import re
import time
from contextlib import contextmanager

import httpx2

from sniffarr.crawl.info import read_info
from sniffarr.lab.media import PACK, PACK_PIECE, season_pack
from sniffarr.lab.swarm import Reach, Share, running_swarm
from sniffarr.lab.torrents import invent
from sniffarr.store.peers.sketches import HourSketch, merge_sketches
from sniffarr.values import GIB, File, Torrent
from tests.e2e.crawling import addresses_in
from tests.peers.support import hour_of, sketch
from tests.probes.rig import held, leech
from tests.support import eventually
from tests.support.api import api
from tests.support.command import Sniffarr, crawl_flags
from tests.support.otlp import Receiver, attributes, points
from tests.support.releases import add

SEARCH = "/torznab/api?apikey=key&t=tvsearch&q=cold+ledger&season=1"


def crawled(db, torrent, peers):
    info, now = read_info(torrent.info), int(time.time())
    files = tuple(File(file.path, file.size) for file in info.files)
    add(db, Torrent(torrent.infohash, info.name, info.size, files), now=now, peers=peers)
    merge_sketches(db, [HourSketch(torrent.infohash, hour_of(now), sketch(range(peers)))], now)


async def get(sniffarr, path):
    async with httpx2.AsyncClient(trust_env=False, timeout=30) as http:
        return (await http.get(await sniffarr.url() + path)).text


@contextmanager
def measured_sniffarr(*flags, **variables):
    with (
        Receiver().http() as receiver,
        Sniffarr(*flags, **variables, **receiver.variables, OTEL_METRIC_EXPORT_INTERVAL=1000) as sniffarr,
    ):
        yield sniffarr, receiver


async def until_measured(receiver, *expected):
    """Each is a metric's name, its attribute's value or nothing, and its number."""

    def has(name, label, number):
        metric = receiver.metrics.get(f"sniffarr.{name}")
        return metric and (label, number) in [
            ("".join(attributes(p).values()), p.as_int) for p in points(metric)
        ]

    await eventually(lambda: all(has(*each) for each in expected))


async def test_a_searched_pack_is_probed_first_marked_and_seeded_back_after_a_restart(
    tmp_path, sqlite_location, sqlite_store
):
    pack, directory = season_pack(tmp_path / "seeder"), tmp_path / "probes"
    # Its peers have no pieces: were it first in line, it would hold the one prober for ten minutes.
    popular = invent("Popular.2020.1080p.WEB.mkv", [File("Popular.2020.1080p.WEB.mkv", GIB)])
    await sqlite_store.write(crawled, pack, peers=1)
    await sqlite_store.write(crawled, popular, peers=50)
    settings = {
        "SNIFFARR_TORZNAB_TOKEN": "key",
        "SNIFFARR_AUDIO_LANGUAGES": "ru",
        "SNIFFARR_SEED_INTERVAL": "500ms",
    }
    async with api(sqlite_location, **settings) as connection:
        assert f"<title>{PACK}</title>" in (await connection.http.get(SEARCH)).text

    async with running_swarm([Reach.ANY] * 5) as swarm:
        await swarm.share([Share(pack), Share(popular)])
        seeder, seeding = next(
            (node, handle)
            for node in swarm.nodes
            for handle in node.session.get_torrents()
            if handle.status().name == PACK
        )
        flags = ["-api", "-fetch", "-probers=1", f"-probe-dir={directory}", *crawl_flags([swarm.bootstrap])]
        with measured_sniffarr(*flags, SNIFFARR_DB=sqlite_location, **settings) as (first, receiver):
            await until_measured(
                receiver,
                ("probe.tasks", "search", 1),
                ("probe.results", "tracks", 1),
                ("probe.downloaded", "", PACK_PIECE),
                ("sniff.probe.outcomes", "tracks", 1),
                ("seed.downloaded", "", PACK_PIECE),
                ("seed.torrents", "", 1),
                ("seed.stored", "", PACK_PIECE),
            )
            feed = await get(first, SEARCH)
            assert f"<title>{PACK} [Dub, RUS]</title>" in feed
            assert re.findall(r'name="language" value="(\w+)"', feed) == ["Russian", "Swedish"]
            assert seeding.status().total_payload_upload == PACK_PIECE
            assert first.stop() == 0
            log = first.log.encode()
        on_disk = b"".join(path.read_bytes() for path in directory.rglob("*") if path.is_file())
        assert len(on_disk) < 2 * PACK_PIECE
        assert not addresses_in(on_disk + log, [node.host for node in swarm.nodes])

        seeder.session.remove_torrent(seeding)
        swarm.listen()
        swarm.strangers.clear()
        with measured_sniffarr(*flags, SNIFFARR_DB=sqlite_location, **settings) as (second, receiver):
            await eventually(lambda: swarm.listen() and swarm.strangers)
            assert {infohash for infohash, _ in swarm.strangers} == {pack.infohash}
            leecher = leech(
                next(node for node in swarm.nodes if node is not seeder), pack, tmp_path / "leecher"
            )
            await eventually(lambda: held(leecher) or leecher.force_dht_announce(), every=1)
            await until_measured(
                receiver,
                ("seed.removals", "ratio", 1),
                ("seed.uploaded", "", PACK_PIECE),
                ("probe.uploaded", "", PACK_PIECE),
                ("seed.torrents", "", 0),
            )
            assert len(held(leecher)) == 1
            assert not list(directory.glob(f"{pack.infohash.hex()}*"))
            assert second.stop() == 0
            assert not [record for record in second.records() if record["level"] == "error"]
