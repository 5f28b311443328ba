"""Real Matroska headers in front of no picture at all, for probes to read."""

from collections.abc import Sequence
from pathlib import Path

from sniffarr.lab.torrents import LabTorrent, from_disk
from sniffarr.tracks.matroska import KINDS, Id
from sniffarr.values import KIB, MIB, Track, TrackKind

PACK = "The.Cold.Ledger.S01.2160p.WEB-DL.DDP5.1.HDR.H.265-LUMEN"
PACK_PIECE = 256 * KIB
PACK_TRACKS = (
    Track(TrackKind.VIDEO, codec="V_MPEGH/ISO/HEVC", width=3840, height=2160, hdr="HDR10", default=True),
    Track(TrackKind.AUDIO, "rus", name="Дубляж", codec="A_EAC3", channels=6, default=True),
    Track(TrackKind.AUDIO, "swe", name="Original", codec="A_EAC3", channels=6),
    Track(TrackKind.SUBTITLE, "rus", name="Надписи", codec="S_TEXT/UTF8"),
    Track(TrackKind.SUBTITLE, "eng", name="SDH", codec="S_TEXT/UTF8"),
)

_TYPES = {kind: number for number, kind in KINDS.items()}
_PQ = 16


def header(name: int, size: int) -> bytes:
    return name.to_bytes((name.bit_length() + 7) // 8) + (1 << 56 | size).to_bytes(8)


def element(name: int, *values: bytes | str | int) -> bytes:
    body = b"".join(
        value.encode() if isinstance(value, str) else value.to_bytes(8) if isinstance(value, int) else value
        for value in values
    )
    return header(name, len(body)) + body


EBML = element(Id.EBML, element(Id.DOC_TYPE, "matroska"))


def track_entry(track: Track) -> bytes:
    """The codec is Matroska's ID. Of the dynamic ranges it writes HDR10."""
    colour = element(Id.COLOUR, element(Id.TRANSFER, _PQ)) if track.hdr == "HDR10" else b""
    size = element(Id.PIXEL_WIDTH, track.width), element(Id.PIXEL_HEIGHT, track.height)
    return element(
        Id.TRACK_ENTRY,
        element(Id.TRACK_TYPE, _TYPES[track.kind]),
        element(Id.FLAG_DEFAULT, track.default),
        element(Id.CODEC_ID, track.codec),
        element(Id.LANGUAGE, track.language or "und"),
        element(Id.NAME, track.name),
        element(Id.VIDEO, *size, colour) if track.kind is TrackKind.VIDEO else b"",
        element(Id.AUDIO, element(Id.CHANNELS, track.channels)) if track.kind is TrackKind.AUDIO else b"",
    )


def write_matroska(path: Path, tracks: Sequence[Track], cluster: int) -> None:
    """The cluster, of so many bytes, is a hole in the file."""
    head = element(Id.TRACKS, *map(track_entry, tracks)) + header(Id.CLUSTER, cluster)
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("wb") as file:
        file.write(EBML + header(Id.SEGMENT, len(head) + cluster) + head)
        file.truncate(file.tell() + cluster)


def season_pack(folder: Path) -> LabTorrent:
    """Just large enough for the index to take it. Only its tracks tell that it has a Russian dub."""
    for episode in range(1, 7):
        path = folder / PACK / f"The.Cold.Ledger.S01E{episode:02}.mkv"
        write_matroska(path, PACK_TRACKS, 9 * MIB + episode % 4 * 50_000)
    return from_disk(folder / PACK, piece_length=PACK_PIECE)
