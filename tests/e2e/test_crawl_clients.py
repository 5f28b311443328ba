"""Metadata comes from other people's clients too."""

import json
import socket
import subprocess
from contextlib import contextmanager

from sniffarr.lab.swarm import Announce, running_swarm
from tests.e2e.crawling import real_film, until_searchable
from tests.support import eventually, free_port, require
from tests.support.command import Sniffarr, crawl_flags


def transmission(folder, host, port):
    settings = {
        "dht-enabled": False,
        "lpd-enabled": False,
        "pex-enabled": False,
        "port-forwarding-enabled": False,
        "rpc-enabled": False,
        "bind-address-ipv4": host,
        "bind-address-ipv6": "::1",
        "peer-port": port,
        "download-dir": str(folder),
        "watch-dir": str(folder),
        "watch-dir-enabled": True,
    }
    (folder / "settings.json").write_text(json.dumps(settings))
    return [require("transmission-daemon"), "--foreground", "--config-dir", folder]


def aria2(folder, host, port):
    off = ("enable-dht", "enable-dht6", "bt-enable-lpd", "enable-peer-exchange")
    return [
        require("aria2c"),
        "--no-conf",
        *(f"--{feature}=false" for feature in off),
        "--disable-ipv6",
        f"--interface={host}",
        f"--listen-port={port}",
        f"--dir={folder}",
        "--bt-seed-unverified",
        "--seed-ratio=0",
        folder / "film.torrent",
    ]


@contextmanager
def seeding(client, folder, host):
    torrent, port = real_film(folder, f"Ferry.2021.1080p.WEB-{client.__name__}.mkv"), free_port()
    (folder / "film.torrent").write_bytes(torrent.torrent_file)
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    with subprocess.Popen(client(folder, host, port), **quiet) as process:
        try:
            yield torrent, port
        finally:
            process.kill()


def serves(host, port, infohash):
    try:
        with socket.create_connection((host, port), timeout=5, source_address=("127.79.0.1", 0)) as peer:
            peer.sendall(b"\x13BitTorrent protocol" + bytes(8) + infohash + b"-XX0000-readiness...")
            return peer.recv(20).startswith(b"\x13BitTorrent")
    except OSError:
        return False


async def test_metadata_arrives_from_transmission_and_from_aria2(tmp_path):
    async with running_swarm(4) as swarm:
        one, two = swarm.nodes[:2]
        with (
            seeding(transmission, tmp_path / "transmission", one.host) as first,
            seeding(aria2, tmp_path / "aria2", two.host) as second,
            Sniffarr(
                "-api", "-sniff", "-fetch", *crawl_flags([swarm.bootstrap]), SNIFFARR_DB=tmp_path / "db"
            ) as sniffarr,
        ):
            seeds = [(one, *first), (two, *second)]
            await eventually(lambda: all(serves(node.host, port, t.infohash) for node, t, port in seeds))
            await swarm.announce([Announce(node, torrent.infohash, port) for node, torrent, port in seeds])
            await until_searchable(sniffarr, [first[0], second[0]])
