"""What an owner does in each real client: add three downloads, and later pause it all."""

import base64
import xmlrpc.client

from sniffarr.lab.torrents import invent
from sniffarr.values import MIB, File
from tests.downloads.daemons import PASSWORD, USER

NAMES = ("one", "two", "three")
# Without the DHT, rTorrent takes no torrent that lacks a tracker.
TORRENTS = [
    b"d8:announce19:http://127.0.0.1:9/4:info" + invent(name, [File(name, MIB)]).info + b"e" for name in NAMES
]
NZB = """<?xml version="1.0"?><nzb xmlns="http://www.newzbin.com/DTD/2003/nzb">
<file poster="a" date="1" subject="&quot;{0}.bin&quot; yEnc (1/1)"><groups><group>alt.test</group></groups>
<segments><segment bytes="1000" number="1">{0}@test</segment></segments></file></nzb>"""


def encoded(data):
    return base64.b64encode(data).decode()


def qbittorrent(http):
    http.post("/api/v2/auth/login", data={"username": USER, "password": PASSWORD})
    for torrent in TORRENTS:
        http.post("/api/v2/torrents/add", files={"torrents": ("a.torrent", torrent)}).raise_for_status()
    yield
    http.post("/api/v2/torrents/pause", data={"hashes": "all"}).raise_for_status()


def transmission(http):
    def call(method, **arguments):
        return http.post("/transmission/rpc", json={"method": method, "arguments": arguments})

    http.auth, name = (USER, PASSWORD), "X-Transmission-Session-Id"
    http.headers[name] = call("session-get").headers[name]
    for torrent in TORRENTS:
        call("torrent-add", metainfo=encoded(torrent)).raise_for_status()
    yield
    while True:  # its queue may start the next download while it stops them all
        call("torrent-stop").raise_for_status()
        yield


def deluge(http):
    def call(method, *params):
        assert not http.post("/json", json={"id": 1, "method": method, "params": params}).json()["error"]

    call("auth.login", PASSWORD)
    for torrent in TORRENTS:
        call("core.add_torrent_file", "a.torrent", encoded(torrent), {})
    yield
    call("core.pause_session")


def rtorrent(http):
    def call(method, *params):
        xmlrpc.client.loads(http.post("/RPC2", content=xmlrpc.client.dumps(params, method)).content)

    http.auth = USER, PASSWORD
    for torrent in TORRENTS:
        call("load.raw_start", "", torrent)
    yield
    call("d.multicall2", "", "main", "d.stop=")


def nzbget(http):
    def call(method, *params):
        assert http.post("/jsonrpc", json={"method": method, "params": params}).json()["result"] > 0

    http.auth = USER, PASSWORD
    for name in NAMES:
        call("append", f"{name}.nzb", encoded(NZB.format(name).encode()), "", 0, False, False, "", 0, "ALL")
    yield
    call("pausedownload")
