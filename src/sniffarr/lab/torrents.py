"""Torrents for the lab: invented ones that are metadata alone, and real ones made from files."""

import hashlib
import random
from collections.abc import Sequence
from dataclasses import dataclass
from enum import Flag, auto
from functools import cached_property
from pathlib import Path
from typing import Any

import libtorrent as lt

from sniffarr.values import INFOHASH_BYTES, KIB, File

_BLOCK = 16 * KIB
_PIECES = 1024


class Version(Flag):
    V1 = auto()
    V2 = auto()
    HYBRID = V1 | V2


@dataclass(frozen=True)
class LabTorrent:
    """An info dictionary. `directory` holds its payload, when it has one."""

    info: bytes
    version: Version = Version.V1
    directory: Path | None = None
    piece_layers: bytes = b"de"

    @cached_property
    def hashes(self) -> tuple[bytes, ...]:
        """What the DHT knows it by: a hybrid has two."""
        digests = {Version.V1: hashlib.sha1, Version.V2: hashlib.sha256}
        return tuple(digests[version](self.info).digest()[:INFOHASH_BYTES] for version in self.version)

    @property
    def infohash(self) -> bytes:
        """What an index stores it under."""
        return self.hashes[0]

    @property
    def torrent_file(self) -> bytes:
        layers = b"12:piece layers" + self.piece_layers if self.piece_layers != b"de" else b""
        return b"d4:info" + self.info + layers + b"e"


def invent(name: str, files: Sequence[File], version: Version = Version.V1) -> LabTorrent:
    """A torrent of files that exist nowhere. A lone file called `name` makes a single-file torrent."""
    rng = random.Random(name)
    piece = max(_BLOCK, 1 << (sum(file.size for file in files) // _PIECES).bit_length())
    info: dict[str, Any] = {"name": name, "piece length": piece}
    if Version.V2 in version:
        files = sorted(files, key=lambda file: file.path.encode().split(b"/"))
        info |= {"meta version": 2, "file tree": _tree(files, rng)}
    if Version.V1 in version:
        if [file.path for file in files] == [name]:
            info["length"] = size = files[0].size
        else:
            info["files"] = _listing(files, align=piece if Version.V2 in version else 1)
            size = sum(entry["length"] for entry in info["files"])
        info["pieces"] = rng.randbytes(INFOHASH_BYTES * -(-size // piece))
    return LabTorrent(bencode(info), version)


def from_disk(path: Path, version: Version = Version.V1, piece_length: int = _BLOCK) -> LabTorrent:
    """A torrent of a real file or directory, which its peers seed."""
    flags = {Version.V1: lt.create_torrent.v1_only, Version.V2: lt.create_torrent.v2_only}
    files = sorted(lt.list_files(str(path)), key=lambda file: file.filename)  # the same on any file system
    maker = lt.create_torrent(files, piece_length, flags.get(version, 0))
    lt.set_piece_hashes(maker, str(path.parent))
    made = maker.generate()
    layers = lt.bencode(made.get(b"piece layers", {}))
    return LabTorrent(lt.bencode(made[b"info"]), version, path.parent, layers)


def bencode(value: Any) -> bytes:
    """libtorrent's, taking text as well as bytes."""
    return lt.bencode(_binary(value))


def _binary(value: Any) -> Any:
    match value:
        case str():
            return value.encode()
        case list():
            return list(map(_binary, value))
        case dict():
            return {_binary(key): _binary(item) for key, item in value.items()}
    return value


def _tree(files: Sequence[File], rng: random.Random) -> dict[str, Any]:
    tree: dict[str, Any] = {}
    for file in files:
        node = tree
        for part in file.path.split("/"):
            node = node.setdefault(part, {})
        node[""] = {"length": file.size} | ({"pieces root": rng.randbytes(32)} if file.size else {})
    return tree


def _listing(files: Sequence[File], align: int) -> list[dict[str, Any]]:
    """BEP 52 has a hybrid pad each file to a whole piece, so that both versions describe the same bytes."""
    listing: list[dict[str, Any]] = []
    for file in files:
        listing.append({"length": file.size, "path": file.path.split("/")})
        if gap := -file.size % align:
            listing.append({"attr": "p", "length": gap, "path": [".pad", str(gap)]})
    return listing
