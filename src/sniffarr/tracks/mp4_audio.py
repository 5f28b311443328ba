"""An MP4 audio entry often says "stereo" whatever it holds. Its codec's own box knows better."""

from collections.abc import Callable
from dataclasses import replace

from sniffarr.values import Track

_AC3_CHANNELS = (2, 1, 2, 3, 3, 4, 4, 5)
_EAC3_PAIRS = 0x73
_AAC_CHANNELS = {1: 1, 2: 2, 3: 3, 4: 4, 5: 5, 6: 6, 7: 8, 11: 7, 12: 8, 13: 24, 14: 8}
_AAC = (0x40, 0x66, 0x67, 0x68)
_NOT_AAC = {0x69: "mp3", 0x6B: "mp3", 0xA5: "ac3", 0xA6: "eac3", 0xA9: "dts", 0xDD: "vorbis"}
_PARAMETRIC_STEREO = 29


def _ac3(track: Track, box: bytes) -> Track:
    return replace(track, channels=_AC3_CHANNELS[box[1] >> 3 & 7] + (box[1] >> 2 & 1))


def _eac3(track: Track, box: bytes) -> Track:
    channels = _AC3_CHANNELS[box[3] >> 1 & 7] + (box[3] & 1)
    if box[4] >> 1 & 15:  # dependent substreams add a speaker or a pair for each bit
        places = (box[4] & 1) << 8 | box[5]
        channels += places.bit_count() + (places & _EAC3_PAIRS).bit_count()
    return replace(track, channels=channels)


def _opus(track: Track, box: bytes) -> Track:
    return replace(track, channels=box[1])


def _elementary_stream(track: Track, box: bytes) -> Track:
    stream = _descriptor(box[4:])
    flags, rest = stream[2], stream[3:]
    if flags & 0x80:  # the stream that it depends on
        rest = rest[2:]
    if flags & 0x40:  # a URL
        rest = rest[1 + rest[0] :]
    if flags & 0x20:  # the stream that it takes its clock from
        rest = rest[2:]
    decoder = _descriptor(rest)
    if decoder[0] in _AAC and decoder[13:14] == b"\5":
        return replace(track, channels=_aac_channels(_descriptor(decoder[13:])) or track.channels)
    return replace(track, codec=_NOT_AAC.get(decoder[0], track.codec))


def _descriptor(data: bytes) -> bytes:
    """The body of the descriptor that `data` begins with: a tag, then a length of 7 bits a byte."""
    length = 0
    for at in range(1, 5):
        length = length << 7 | data[at] & 0x7F
        if data[at] < 0x80:
            break
    return data[at + 1 :][:length]


def _aac_channels(configuration: bytes) -> int:
    bits = "".join(f"{byte:08b}" for byte in configuration[:6]).ljust(48, "0")
    kind = int(bits[:5], 2)
    bits = bits[11 if kind == 31 else 5 :]
    bits = bits[28 if bits.startswith("1111") else 4 :]  # a sample rate that is spelt out
    channels = _AAC_CHANNELS.get(int(bits[:4], 2), 0)
    return 2 if kind == _PARAMETRIC_STEREO and channels == 1 else channels


REFINERS: dict[bytes, Callable[[Track, bytes], Track]] = {
    b"dac3": _ac3,
    b"dec3": _eac3,
    b"dOps": _opus,
    b"esds": _elementary_stream,
}
"""By the type of the box whose body each takes. They raise IndexError if it is too short."""
