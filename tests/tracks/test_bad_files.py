"""A stranger's file gives tracks or is unreadable, after few reads and small ones."""

from contextlib import suppress
from functools import reduce

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sniffarr.lab.media import EBML, PACK_TRACKS, element, header, track_entry
from sniffarr.tracks import MAX_TRACKS, UnreadableError
from sniffarr.tracks.matroska import Id
from sniffarr.tracks.parts import MAX_DEPTH, MAX_PARTS, MAX_VALUE
from sniffarr.values import MIB, TIB
from tests.tracks.built import (
    SEEK_HEAD,
    box,
    entry,
    esds,
    listing,
    mkv,
    mp4,
    parse,
    seek_head,
    sound,
    tracks,
    video,
)

CLUSTER = element(Id.CLUSTER, bytes(20))
VALID = [
    mkv(seek_head(Id.TRACKS, SEEK_HEAD + len(CLUSTER)), CLUSTER, listing(*map(track_entry, PACK_TRACKS))),
    mp4(
        video(box("colr", b"nclx\0\0\0\x10\0\0\0")),
        sound("ec-3", box("dec3", bytes.fromhex("0E00200F0202"))),
        sound("mp4a", box("wave", esds(0x40, b"\x11\xb0")), language=0x4AB3, name=b"Dub\0"),
    ),
]


def nested(wrap, levels):
    return reduce(lambda inner, _: wrap(inner), range(levels), b"")


def deep_mkv(levels):
    return mkv(listing(entry(1, nested(lambda inner: element(Id.VIDEO, inner), levels - 3))))


BAD = {
    "empty": b"",
    "zeros": bytes(1000),
    "avi": b"RIFF\0\0\0\0AVI LIST",
    "other EBML": element(Id.EBML, element(Id.DOC_TYPE, "other")) + element(Id.SEGMENT, listing(entry(2))),
    "no tracks": mkv(listing()),
    "no seek head": mkv(CLUSTER, listing(entry(2))),
    "a seek head that names itself": mkv(seek_head(Id.SEEK_HEAD, 0), CLUSTER),
    "two that name each other": mkv(
        seek_head(Id.SEEK_HEAD, SEEK_HEAD + len(CLUSTER)), CLUSTER, seek_head(Id.SEEK_HEAD, 0)
    ),
    "tracks said to be far away": mkv(seek_head(Id.TRACKS, TIB), CLUSTER),
    "an element of terabytes": mkv(header(Id.TRACKS, 4 * TIB), entry(2)),
    "a segment of terabytes": EBML + header(Id.SEGMENT, 4 * TIB) + listing(entry(2)),
    "tracks of unknown size": mkv(header(Id.TRACKS, (1 << 56) - 1), entry(2)),
    "a long number": mkv(listing(entry(2, element(Id.AUDIO, element(Id.CHANNELS, bytes(MIB)))))),
    "too many channels": mkv(listing(entry(2, element(Id.AUDIO, element(Id.CHANNELS, 1 << 40))))),
    "endless voids": mkv(b"\xec\x80" * MIB, listing(entry(2))),
    "too many entries": mkv(listing(entry(2) * (MAX_TRACKS + 1))),
    "deep elements": deep_mkv(MAX_DEPTH + 1),
    "a box of terabytes": box("ftyp") + b"\0\0\0\1moov" + (4 * TIB).to_bytes(8) + video(),
    "a box that ends before it begins": box("ftyp") + b"\0\0\0\1mdat" + bytes(8) + box("moov", video()),
    "endless boxes": box("free") * (MIB // 8) + box("moov", video()),
    "too many traks": mp4(video() * (MAX_TRACKS + 1)),
    "deep boxes": mp4(video(), nested(lambda inner: box("udta", inner), 2000)),
    "a short codec box": mp4(sound("ec-3", box("dec3", b"\0"))),
}


def assert_sparing(reads):
    assert len(reads) <= 4 * MAX_PARTS + 10
    assert all(len(read) <= MAX_VALUE for read in reads)


@pytest.mark.parametrize("name", BAD)
def test_it_is_unreadable(name):
    with pytest.raises(UnreadableError):
        parse(BAD[name], reads := [])
    assert_sparing(reads)


def test_a_file_at_the_limits_is_read_and_a_huge_name_is_cut():
    assert len(tracks(mkv(listing(entry(2) * MAX_TRACKS)))) == len(tracks(mp4(video() * MAX_TRACKS))) == 128
    assert tracks(deep_mkv(MAX_DEPTH))
    assert tracks(mkv(listing(entry(2, element(Id.NAME, "n" * MIB)))))[0].name == "n" * MAX_VALUE


@pytest.mark.parametrize("data", VALID, ids=["matroska", "mp4"])
def test_a_file_cut_short_anywhere_is_unreadable(data):
    assert tracks(data)
    for length in range(len(data)):
        with pytest.raises(UnreadableError):
            parse(data[:length])


SPLINTERS = st.binary(max_size=4) | st.sampled_from(
    [b"\xff" * 8, bytes(4), b"\0\0\0\1", b"\x01\xff", b"\x80"]
)


@settings(max_examples=600)
@given(
    st.sampled_from(VALID),
    st.lists(st.tuples(st.integers(0, 1100), SPLINTERS), min_size=1, max_size=4),
    st.booleans(),
)
def test_no_mutation_of_a_valid_file_does_worse(data, edits, shifting):
    for place, splinter in edits:
        at = place % len(data)
        data = data[:at] + splinter + data[at + (1 if shifting else len(splinter)) :]
    reads = []
    with suppress(UnreadableError):
        for track in parse(data, reads)[1]:
            assert 0 <= max(track.channels, track.width, track.height) < 1 << 16
            assert (track.name + track.codec + track.language_bcp47).encode().count(0) == 0
    assert len(reads) < 2 * len(data)
