"""Starts Debian's download clients inside an empty network namespace, and relays to them.

    unshare --map-root-user --net --pid --fork python daemons.py FOLDER KIND=FD...

Each FD is a socket that listens outside. Its daemon gets the same port inside, since qBittorrent compares
that with the Host header. Whatever would reach out is also turned off. It ends with its standard input.
"""

import asyncio
import base64
import hashlib
import json
import socket
import subprocess
import sys
from contextlib import closing, suppress
from pathlib import Path

USER, PASSWORD = "owner", "p&ss wörd+1"
SALT = b"sixteen bytes..."


def write(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)
    return path


def qbittorrent(home, port):
    key = hashlib.pbkdf2_hmac("sha512", PASSWORD.encode(), SALT, 100_000)
    stored = b":".join(map(base64.b64encode, (SALT, key))).decode()
    write(
        home / "qBittorrent/config/qBittorrent.conf",
        rf"""[LegalNotice]
Accepted=true
[BitTorrent]
Session\DHTEnabled=false
Session\LSDEnabled=false
Session\PeXEnabled=false
Session\Port=6881
Session\QueueingSystemEnabled=true
Session\MaxActiveDownloads=1
[Network]
PortForwardingEnabled=false
[Preferences]
Connection\ResolvePeerCountries=false
WebUI\Address=127.0.0.1
WebUI\Port={port}
WebUI\UseUPnP=false
WebUI\Username={USER}
WebUI\Password_PBKDF2="@ByteArray({stored})"
""",
    )
    return [["qbittorrent-nox", f"--profile={home}"]]


def transmission(home, port):
    off = dict.fromkeys((f"{what}-enabled" for what in ("dht", "lpd", "pex", "port-forwarding")), False)
    rpc = {"rpc-port": port, "rpc-bind-address": "127.0.0.1", "rpc-authentication-required": True}
    rpc |= {"rpc-username": USER, "rpc-password": PASSWORD}
    write(home / "settings.json", json.dumps(off | rpc | {"download-queue-size": 1}))
    return [["transmission-daemon", "--foreground", "--config-dir", home]]


def deluge(home, port):
    def configure(name, version, values):
        write(home / name, json.dumps({"file": version, "format": 1}) + json.dumps(values))

    off = dict.fromkeys(("dht", "lsd", "utpex", "upnp", "natpmp", "new_release_check", "send_info"), False)
    configure("core.conf", 1, off | {"max_active_downloading": 1})
    digest = hashlib.sha1(f"salt{PASSWORD}".encode()).hexdigest()
    configure("web.conf", 2, {"port": port, "interface": "127.0.0.1", "pwd_salt": "salt", "pwd_sha1": digest})
    write(home / "auth", "localclient:local:10\n")
    configure("hostlist.conf", 3, {"hosts": [["1", "127.0.0.1", 58846, "localclient", "local"]]})
    return [[program, "--do-not-daemonize", "--config", home] for program in ("deluged", "deluge-web")]


def rtorrent(home, port):
    settings = ["system.daemon.set=true", "dht.mode.set=disable", "protocol.pex.set=no"]
    settings += [f"network.scgi.open_port=127.0.0.1:{port}", f"directory.default.set={home}"]
    config = write(home / "rc", "".join(f"{line}\n" for line in settings))
    return [["rtorrent", "-n", "-o", f"import={config}"]]


def nzbget(home, port):
    settings = {"MainDir": home, "ControlIP": "127.0.0.1", "ControlPort": port, "UpdateCheck": "none"}
    settings |= {"ControlUsername": USER, "ControlPassword": PASSWORD, "OutputMode": "log", "DiskSpace": 0}
    config = write(home / "nzbget.conf", "".join(f"{name}={value}\n" for name, value in settings.items()))
    return [["nzbget", "--configfile", config, "--server"]]


async def pour(reader, writer):
    with closing(writer), suppress(OSError):
        while data := await reader.read(1 << 16):
            writer.write(data)


async def relay(reader, writer):
    with closing(writer), suppress(OSError):
        inner_reader, inner_writer = await asyncio.open_connection(*writer.get_extra_info("sockname"))
        await asyncio.gather(pour(reader, inner_writer), pour(inner_reader, writer))


async def main(folder, *wished):
    assert [name for _, name in socket.if_nameindex()] == ["lo"]
    subprocess.run(["ip", "link", "set", "lo", "up"], check=True)
    for kind, fd in (one.split("=") for one in wished):
        listener, home = socket.socket(fileno=int(fd)), Path(folder, kind)
        for command in globals()[kind](home, listener.getsockname()[1]):
            environment = {"HOME": str(home), "PATH": "/usr/bin:/bin", "LANG": "C.UTF-8"}
            subprocess.Popen(command, cwd=home, env=environment, stdin=subprocess.DEVNULL)
        await asyncio.start_server(relay, sock=listener)
    await asyncio.to_thread(sys.stdin.read)


if __name__ == "__main__":
    asyncio.run(main(*sys.argv[1:]))
