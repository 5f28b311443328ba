"""Files made byte by byte, and a reader that notes what is asked of it."""

import struct

from sniffarr.lab.media import EBML, element
from sniffarr.tracks import read_tracks
from sniffarr.tracks.matroska import Id


def parse(data, reads=None):
    async def read(offset, count):
        assert count > 0 and 0 <= offset <= len(data) - count
        if reads is not None:
            reads.append(range(offset, offset + count))
        return data[offset : offset + count]

    try:
        read_tracks(read, len(data)).send(None)
    except StopIteration as end:
        return end.value


def tracks(data):
    return parse(data)[1]


def mkv(*elements):
    return EBML + element(Id.SEGMENT, *elements)


def entry(kind, *elements):
    return element(Id.TRACK_ENTRY, element(Id.TRACK_TYPE, kind), *elements)


def listing(*entries):
    return element(Id.TRACKS, *entries)


def seek_head(name, position):
    return element(
        Id.SEEK_HEAD, element(Id.SEEK, element(Id.SEEK_ID, name), element(Id.SEEK_POSITION, position))
    )


SEEK_HEAD = len(seek_head(0, 0))


def box(name, *parts):
    body = b"".join(parts)
    return struct.pack(">I4s", 8 + len(body), name.encode()) + body


def trak(handler, description, *, language=0x55C4, version=0, name=b"", media=b"", tables=b""):
    header = bytes([version]).ljust(32 if version else 20, b"\0") + language.to_bytes(2) + bytes(2)
    table = box("stbl", box("stsd", bytes(8), description), tables)
    return box(
        "trak",
        box("tkhd", bytes(84)),
        box(
            "mdia",
            box("mdhd", header),
            box("hdlr", bytes(8), handler.encode(), bytes(12), name),
            media,
            box("minf", table),
        ),
    )


def video(*boxes, **more):
    return trak("vide", box("hvc1", bytes(24), struct.pack(">HH", 3840, 1600), bytes(50), *boxes), **more)


def sound(codec, *boxes, **more):
    return trak("soun", box(codec, bytes(16), b"\0\2", bytes(10), *boxes), **more)


def esds(codec, configuration):
    decoder = bytes([codec]) + bytes(12) + b"\5\x80\x80\x80" + bytes([len(configuration)]) + configuration
    stream = b"\0\1\0\4" + bytes([len(decoder)]) + decoder
    return box("esds", bytes(4), b"\3", bytes([len(stream)]), stream)


def mp4(*traks):
    return box("ftyp", b"isom") + box("moov", *traks)
