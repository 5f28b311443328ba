"""The bytes of a sketch: storage specification v1.0.0, with log2m 10 and regwidth 5.

In memory a non-zero register is a *word*, `index << 5 | value`, as in the SPARSE layout.
"""

import struct
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from sniffarr.errors import InvalidInputError

INDEX_BITS = 10
VALUE_BITS = 5
WORD_BITS = INDEX_BITS + VALUE_BITS
REGISTERS = 1 << INDEX_BITS
MAX_VALUE = (1 << VALUE_BITS) - 1
MAX_WORD = (1 << WORD_BITS) - 1

EMPTY, EXPLICIT, SPARSE, FULL = 0x11, 0x12, 0x13, 0x14
HEADER_BYTES = 3
FULL_BYTES = REGISTERS * VALUE_BITS // 8

_PARAMETERS = (VALUE_BITS - 1) << 5 | INDEX_BITS
_NEVER_EXPLICIT = 0x40  # EXPLICIT keeps whole hashes, from which the key's holder gets addresses back
_MAX_SPARSE = FULL_BYTES * 8 // WORD_BITS
_HASH = struct.Struct(">Q")


class MalformedSketchError(InvalidInputError):
    pass


def word_of(hashed: int) -> int:
    """The register that a 64-bit hash sets: its low bits choose, and the zeros above them count."""
    rest = hashed >> INDEX_BITS
    return (hashed & REGISTERS - 1) << VALUE_BITS | min((rest & -rest).bit_length(), MAX_VALUE)


def encode(words: Sequence[int]) -> bytes:
    """`words` ascend, one to a register."""
    if len(words) > _MAX_SPARSE:
        known = np.asarray(words)
        values = np.zeros((REGISTERS, 1), np.uint8)
        values[known >> VALUE_BITS, 0] = known & MAX_VALUE
        layout, data = FULL, np.packbits(np.unpackbits(values, axis=1)[:, -VALUE_BITS:]).tobytes()
    else:
        packed, bits = 0, len(words) * WORD_BITS
        for word in words:
            packed = packed << WORD_BITS | word
        layout, data = SPARSE if words else EMPTY, (packed << -bits % 8).to_bytes((bits + 7) // 8)
    return bytes((layout, _PARAMETERS, _NEVER_EXPLICIT)) + data


def decode(sketch: bytes) -> list[int]:
    """The words of a stranger's sketch, of any layout. They may repeat a register, or be zero."""
    if len(sketch) < HEADER_BYTES or sketch[1] != _PARAMETERS:
        raise MalformedSketchError("expected a sketch with log2m 10 and regwidth 5")
    layout, size = sketch[0], len(sketch) - HEADER_BYTES
    if layout == EMPTY and size == 0:
        return []
    if layout == EXPLICIT and size % _HASH.size == 0 and size <= REGISTERS * _HASH.size:
        return [word_of(hashed) for (hashed,) in _HASH.iter_unpack(sketch[HEADER_BYTES:])]
    words, padding = divmod(size * 8, WORD_BITS)
    if layout == SPARSE and padding < 8 and words <= REGISTERS:
        packed = int.from_bytes(sketch[HEADER_BYTES:])
        return [packed >> shift & MAX_WORD for shift in reversed(range(padding, size * 8, WORD_BITS))]
    if layout == FULL and size == FULL_BYTES:
        return list(full_words(np.frombuffer(sketch, np.uint8, offset=HEADER_BYTES))[0].tolist())
    raise MalformedSketchError("the sketch's type is unknown, or its length does not fit its type")


def full_words(data: NDArray[np.uint8]) -> NDArray[np.uint16]:
    """A row of 1,024 words, zero registers included, for each FULL body in `data`."""
    fives = data.reshape(-1, VALUE_BITS).astype(np.uint16)  # five bytes hold eight registers
    values = np.empty((len(fives), 8), np.uint16)
    for place in range(8):
        byte, bit = divmod(place * VALUE_BITS, 8)
        pair = fives[:, byte] << 8 | fives[:, min(byte + 1, VALUE_BITS - 1)]
        values[:, place] = pair >> 16 - VALUE_BITS - bit & MAX_VALUE
    words = values.reshape(-1, REGISTERS)
    words |= np.arange(0, MAX_WORD, 1 << VALUE_BITS, dtype=np.uint16)
    return words
