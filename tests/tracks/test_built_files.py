"""What the muxers at hand cannot write, and how little is read."""

import re

import pytest

from sniffarr.lab.media import EBML, element, header
from sniffarr.tracks.matroska import Id
from sniffarr.values import Track, TrackKind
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

SECRET = b"\xfe" * 500
VOID, INFO = 0xEC, 0x1549A966
UNKNOWN_SIZE = (1 << 56) - 1


def touches_secret(data):
    reads = []
    assert parse(data, reads)[1]
    secret = {at for found in re.finditer(SECRET, data) for at in range(*found.span())}
    return any(not secret.isdisjoint(read) for read in reads)


def test_an_absent_or_empty_element_has_its_default():
    empty = element(Id.LANGUAGE), element(Id.FLAG_DEFAULT), element(Id.AUDIO, element(Id.CHANNELS))
    found = tracks(mkv(listing(entry(2), entry(2, *empty), entry(0x21))))
    assert found == [Track(TrackKind.AUDIO, "eng", "en", channels=1, default=True)] * 2


@pytest.mark.parametrize(
    ("legacy", "tag", "expected"),
    [
        ("fre-ca\0\0", "", ("fra", "fr-CA")),
        ("ger", "", ("deu", "de")),
        ("deu", "", ("deu", "de")),
        ("und", "", ("", "")),
        ("Russian", "", ("", "")),
        ("eng", "zh-hant", ("zho", "zh-Hant")),
        ("rus", "und", ("", "")),
        ("rus", "<b>", ("rus", "ru")),
    ],
)
def test_a_language_is_given_both_ways_and_bcp_47_prevails(legacy, tag, expected):
    (track,) = tracks(mkv(listing(entry(2, element(Id.LANGUAGE, legacy), element(Id.LANGUAGE_BCP47, tag)))))
    assert (track.language, track.language_bcp47) == expected


@pytest.mark.parametrize(
    ("record", "transfer", "mastered", "expected"),
    [
        ("dvcC", 16, True, "DV"),
        ("dvvC", 18, False, "DV"),
        ("dvwC", 2, False, "DV"),
        ("mvcC", 18, True, "HLG"),
        ("mvcC", 2, True, "HDR10"),
        ("mvcC", 1, False, ""),
    ],
)
def test_dolby_vision_comes_before_the_transfer_and_that_before_mastering(
    record, transfer, mastered, expected
):
    colour = element(Id.COLOUR, element(Id.TRANSFER, transfer), element(Id.MASTERING) * mastered)
    mapping = element(Id.ADDITION_MAPPING, element(Id.ADDITION_TYPE, record.encode()))
    profile, coded = box("colr", b"prof\0\0\0\x10"), box("colr", b"nclx\0\0", transfer.to_bytes(2), bytes(3))
    for data in (
        mkv(listing(entry(1, element(Id.VIDEO, colour), mapping))),
        mp4(video(profile, coded, box("mdcv") * mastered, box(record, bytes(24)))),
    ):
        assert tracks(data)[0].hdr == expected


def test_no_body_is_read_but_those_of_seek_heads_and_tracks():
    found, cluster = listing(entry(2)), element(Id.CLUSTER, SECRET)
    before = element(VOID, SECRET) + element(INFO, SECRET)
    late = SEEK_HEAD + len(before) + 2 * len(cluster)
    for data in (
        mkv(before, found, cluster),
        mkv(seek_head(Id.TRACKS, late), before, cluster, cluster, found),
        mkv(
            seek_head(Id.SEEK_HEAD, late + len(found)),
            before,
            cluster,
            cluster,
            found,
            seek_head(Id.TRACKS, late),
        ),
        EBML
        + header(Id.SEGMENT, UNKNOWN_SIZE)
        + (seek_head(Id.TRACKS, late) + before + header(Id.CLUSTER, UNKNOWN_SIZE) + SECRET + cluster + found),
    ):
        assert not touches_secret(data)


def test_neither_media_nor_sample_tables_are_read_and_boxes_may_be_wide_or_open_ended():
    wide = b"\0\0\0\1mdat" + (16 + len(SECRET)).to_bytes(8) + SECRET
    data = box("ftyp", b"isom") + wide + b"\0\0\0\0moov" + video(tables=SECRET) + sound("mp4a", tables=SECRET)
    assert not touches_secret(data)
    assert [(track.width, track.channels) for track in tracks(data)] == [(3840, 0), (0, 2)]


@pytest.mark.parametrize(
    ("data", "expected"),
    [
        (sound("ac-3", box("dac3", bytes.fromhex("103DE0"))), ("ac3", 6)),
        (sound("ec-3", box("dec3", bytes.fromhex("0E00200F00"))), ("eac3", 6)),
        (sound("ec-3", box("dec3", bytes.fromhex("0E00200F0202"))), ("eac3", 8)),
        (sound("mp4a", box("wave", esds(0x40, bytes.fromhex("11B0")))), ("aac", 6)),
        (sound("mp4a", esds(0x40, bytes.fromhex("17805DC030"))), ("aac", 6)),
        (sound("mp4a", esds(0x40, bytes.fromhex("EB098800"))), ("aac", 2)),
        (sound("mp4a", esds(0xA9, b"")), ("dts", 2)),
        (sound("zzzz"), ("zzzz", 2)),
    ],
    ids=lambda value: value[0] if isinstance(value, tuple) else "",
)
def test_a_codecs_box_overrides_its_entry(data, expected):
    (track,) = tracks(mp4(data))
    assert (track.codec, track.channels) == expected


@pytest.mark.parametrize(
    ("given", "expected"),
    [
        ({"language": 0x4AB3, "version": 1, "name": "Дубляж\0".encode()}, ("rus", "ru", "Дубляж")),
        ({"language": 32, "name": b"\3MVO"}, ("rus", "ru", "MVO")),
        ({"language": 0x7FFF, "name": b"SoundHandler\0"}, ("", "", "")),
        ({"media": box("elng", bytes(4), b"pt-BR\0")}, ("por", "pt-BR", "")),
    ],
)
def test_mp4_has_three_ways_to_give_a_language_and_may_name_a_track_in_its_handler(given, expected):
    (track,) = tracks(mp4(sound("mp4a", **given)))
    assert (track.language, track.language_bcp47, track.name) == expected
