"""Read a torrent's raw info dictionary (BEP 3, 47 and 52).

libtorrent's own reading will not do: it rewrites names to suit the local file system.
"""

import hashlib
import heapq
from collections.abc import Iterator
from typing import Any, TypeVar

import libtorrent as lt

from sniffarr.gen.sniffarr.v1.ingest_pb import File, Torrent
from sniffarr.values import INFOHASH_BYTES, KIB, MAX_INT64

MAX_FILES = 1000
MAX_NAME_BYTES = 4 * KIB
MAX_PATH_BYTES = KIB
"""A byte that is not UTF-8 grows to three, so the largest message is 3 MiB of the API's 4."""

_BITCOMET_PAD = b"_____padding_file_"

_T = TypeVar("_T")
_Dictionary = dict[bytes, Any]
_Entry = tuple[int, list[bytes]]


class MalformedError(Exception):
    """The bytes are the torrent's own, so no other peer has better ones."""


def read_info(info: bytes) -> Torrent:
    """The torrent as the API takes it: its largest files, in their own order, and no padding."""
    try:
        root = _checked(lt.bdecode(info), dict)
    except RuntimeError as error:
        raise MalformedError("not bencode") from error
    name = _checked(root.get(b"name.utf-8") or root.get(b"name"), bytes)
    v1, v2 = b"pieces" in root, root.get(b"meta version") == 2
    if not (name and (v1 or v2)):
        raise MalformedError("no name or no hashes")

    found = _listed(root, name) if v1 else _walk(_checked(root.get(b"file tree"), dict), [])
    files = [(size, path) for size, path in found if _BITCOMET_PAD not in path[-1]]
    total = sum(size for size, _ in files)
    # A single length beyond int64 decodes as 0.
    if not 0 < total <= MAX_INT64:
        raise MalformedError("no bytes, or more than exist")

    largest = sorted(heapq.nlargest(MAX_FILES, range(len(files)), key=lambda index: files[index][0]))
    return Torrent(
        name=name[:MAX_NAME_BYTES].decode(errors="replace"),
        size=total,
        files=[_file(*files[index]) for index in largest],
        file_count=len(files),
        infohash_v1=hashlib.sha1(info).digest() if v1 else b"",
        infohash_v2=hashlib.sha256(info).digest() if v2 else b"",
    )


def stored_hash(torrent: Torrent) -> bytes:
    """A hybrid is one release, under its v1 hash."""
    return torrent.infohash_v1 or torrent.infohash_v2[:INFOHASH_BYTES]


def _checked(value: object, kind: type[_T]) -> _T:
    if not isinstance(value, kind):
        raise MalformedError(f"expected {kind.__name__}")
    return value


def _size(file: _Dictionary) -> int:
    # A symlink need not give a length.
    size = _checked(file.get(b"length", 0), int)
    if size < 0:
        raise MalformedError("negative size")
    return size


def _is_padding(file: _Dictionary) -> bool:
    attributes = file.get(b"attr")
    return isinstance(attributes, bytes) and b"p" in attributes


def _listed(root: _Dictionary, name: bytes) -> Iterator[_Entry]:
    if b"files" not in root:
        yield _size(root), [name]
        return
    for file in _checked(root[b"files"], list):
        if not _is_padding(_checked(file, dict)):
            parts = _checked(file.get(b"path.utf-8") or file.get(b"path"), list)
            yield _size(file), [_checked(part, bytes) for part in parts] or [name]


def _walk(tree: _Dictionary, parents: list[bytes]) -> Iterator[_Entry]:
    for key, node in tree.items():
        if key:
            yield from _walk(_checked(node, dict), [*parents, key])
        elif parents and not _is_padding(_checked(node, dict)):
            yield _size(node), parents


def _file(size: int, parts: list[bytes]) -> File:
    # Of a path too long the end is kept: the file's own name and extension say the most.
    path = b"/".join(part[-MAX_PATH_BYTES:] for part in parts)[-MAX_PATH_BYTES:]
    return File(path=path.decode(errors="replace"), size=size)
