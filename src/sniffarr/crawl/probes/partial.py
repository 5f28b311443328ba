"""Torrents of which libtorrent holds only the pieces that were asked for."""

import asyncio
import errno
from collections.abc import Callable, Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any, cast

import libtorrent as lt

from sniffarr.crawl.metadata import Downloads
from sniffarr.crawl.session import Session
from sniffarr.dht.addresses import Peer

# While no file is wanted, all pieces go into one part file, and no path of the torrent's is ever made.
_FLAGS = (
    lt.torrent_flags.default_dont_download | lt.torrent_flags.disable_pex | lt.torrent_flags.apply_ip_filter
)
_RESUMED = {b"file-format", b"file-version", b"info", b"info-hash", b"info-hash2", b"pieces", b"trees"}
"""What is kept of resume data. The rest has peers' addresses in it."""

_MOST_PEERS = 30
_TOP_PRIORITY = 7
_DISK_PATIENCE = 30


class Partial:
    def __init__(self, handle: lt.torrent_handle, torrent: lt.torrent_info) -> None:
        self.handle = handle
        self.hashes = hashes_of(torrent.info_hashes())
        self.fault: OSError | None = None
        """Why the disk failed it."""
        self._changed = asyncio.Event()
        self._read: dict[int, bytes] = {}
        self._flushed = False

    def dial(self, peers: Iterable[Peer]) -> None:
        for peer in peers:
            # libtorrent gives a peer that failed another chance only on a tracker's word.
            self.handle.connect_peer(peer, lt.peer_info.tracker)

    def hang_up(self) -> None:
        self.handle.pause()
        self.handle.resume()

    async def download(self, piece: int, check: Callable[[], None]) -> None:
        """Returns once the piece has passed its hash. `check` runs after each bad copy, and may raise."""

        def arrived() -> bool:
            if not (have := self.handle.have_piece(piece)):
                check()
            return have

        self.handle.piece_priority(piece, _TOP_PRIORITY)
        try:
            await self._until(arrived)
        finally:
            self.handle.piece_priority(piece, 0)

    async def read(self, piece: int) -> bytes:
        self.handle.read_piece(piece)
        await self._until(lambda: piece in self._read)
        return self._read.pop(piece)

    async def flush(self) -> None:
        """Until now, the part file's table of contents was in memory."""
        self._flushed = False
        self.handle.flush_cache()
        async with asyncio.timeout(_DISK_PATIENCE):
            await self._until(lambda: self._flushed)

    async def _until(self, done: Callable[[], bool]) -> None:
        while not done():
            if self.fault:
                raise self.fault
            self._changed.clear()
            await self._changed.wait()

    def hear(self, alert: lt.torrent_alert) -> None:
        match alert:
            case lt.read_piece_alert() if not alert.error.value():
                self._read[alert.piece] = alert.buffer
            case lt.read_piece_alert() | lt.file_error_alert() | lt.torrent_error_alert():
                self.fault = OSError(errno.EIO, alert.error.message())
            case lt.cache_flushed_alert():
                self._flushed = True
        self._changed.set()


class Partials:
    def __init__(self, session: Session, downloads: Downloads) -> None:
        self._downloads = downloads
        self._by_handle: dict[lt.torrent_handle, Partial] = {}
        self._resume_data: dict[lt.torrent_handle, asyncio.Future[bytes]] = {}
        self._leaving: dict[bytes, asyncio.Event] = {}
        for kind in (
            lt.piece_finished_alert,
            lt.hash_failed_alert,
            lt.torrent_checked_alert,
            lt.read_piece_alert,
            lt.cache_flushed_alert,
            lt.file_error_alert,
            lt.torrent_error_alert,
        ):
            session.on(kind, self._tell)
        session.on(lt.save_resume_data_alert, self._saved)
        session.on(lt.torrent_deleted_alert, self._left)
        session.on(lt.torrent_delete_failed_alert, self._left)

    def add(self, params: lt.add_torrent_params, pieces: Path) -> Partial:
        assert params.ti
        params.flags, params.save_path, params.max_connections = _FLAGS, str(pieces), _MOST_PEERS
        partial = Partial(self._downloads.keep(params), params.ti)
        self._by_handle[partial.handle] = partial
        return partial

    async def resume_data(self, partial: Partial) -> bytes:
        """The metadata and which pieces are complete, once these are on the disk."""
        await partial.flush()
        saved = self._resume_data[partial.handle] = asyncio.Future[bytes]()
        partial.handle.save_resume_data(lt.torrent_handle.save_info_dict)
        try:
            return await asyncio.wait_for(saved, _DISK_PATIENCE)
        finally:
            del self._resume_data[partial.handle]

    async def remove(self, partial: Partial) -> None:
        """Returns when libtorrent is done with its folder."""
        del self._by_handle[partial.handle]
        left = self._leaving[partial.hashes[0]] = asyncio.Event()
        self._downloads.discard(partial.handle)
        try:
            with suppress(TimeoutError):
                await asyncio.wait_for(left.wait(), _DISK_PATIENCE)
        finally:
            del self._leaving[partial.hashes[0]]

    def _tell(self, alert: lt.torrent_alert) -> None:
        if partial := self._by_handle.get(alert.handle):
            partial.hear(alert)

    def _saved(self, alert: lt.save_resume_data_alert) -> None:
        if (saved := self._resume_data.get(alert.handle)) and not saved.done():
            whole = cast("dict[bytes, Any]", lt.write_resume_data(alert.params))
            saved.set_result(lt.bencode({key: value for key, value in whole.items() if key in _RESUMED}))

    def _left(self, alert: lt.torrent_deleted_alert | lt.torrent_delete_failed_alert) -> None:
        if left := self._leaving.get(hashes_of(alert.info_hashes)[0]):
            left.set()


def hashes_of(hashes: lt.info_hash_t) -> list[bytes]:
    """What the DHT knows a torrent by. Of a hybrid's two, the index uses the first."""
    versions = lt.protocol_version.V1, lt.protocol_version.V2
    return [hashes.get(version).to_bytes() for version in versions if hashes.has(version)]
