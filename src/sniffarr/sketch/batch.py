"""Unions and estimates of many sketches at once."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from sniffarr.sketch import wire
from sniffarr.sketch.wire import HEADER_BYTES, MAX_VALUE, MAX_WORD, REGISTERS, VALUE_BITS, WORD_BITS

Ints = NDArray[np.int64]

_ALPHA = 0.7213 / (1 + 1.079 / REGISTERS)
_LINEAR_BELOW = 2.5 * REGISTERS
# With more zero registers than this the raw estimate is certain to be below that, and need not be computed.
_FEW_ZEROS = _ALPHA * REGISTERS**2 / _LINEAR_BELOW
_MAX_PEERS = 2**31 - 1  # only a forged sketch gets here, far short of where hashes collide
_WEIGHT = 0.5 ** (np.arange(MAX_WORD + 1) & MAX_VALUE)


@dataclass(frozen=True, slots=True)
class Batch:
    """Sketches end to end: the i-th is the next `sizes[i]` of `words`.

    Work is in proportion to the registers in use, a few to a sketch, and not to all 1,024.
    """

    words: NDArray[np.uint16]
    sizes: Ints

    @classmethod
    def decode(cls, sketches: Sequence[bytes]) -> Self:
        """Read sketches that `Sketch` or `encode` wrote. Nothing is checked."""
        return cls.unpack(b"".join(sketches), np.fromiter(map(len, sketches), np.int64, len(sketches)))

    @classmethod
    def unpack(cls, sketches: bytes, lengths: Ints) -> Self:
        """The same, for sketches that lie end to end."""
        data = np.frombuffer(sketches + bytes(4), np.uint8)
        starts = _starts(lengths)
        full = data[starts] == wire.FULL
        sizes = np.where(full, 0, (lengths - HEADER_BYTES) * 8 // WORD_BITS)

        bits = _runs((starts + HEADER_BYTES) * 8, sizes, step=WORD_BITS)
        from_each_byte = np.ndarray(len(data) - 3, ">u4", data, strides=(1,)).astype(np.uint32)
        aligned = from_each_byte.take(bits >> 3) << (bits.astype(np.uint8) & 7)
        sparse = (aligned >> 32 - WORD_BITS).astype(np.uint16)
        if not full.any():
            return cls(sparse, sizes)

        dense = wire.full_words(sliding_window_view(data, wire.FULL_BYTES)[starts[full] + HEADER_BYTES])
        used = dense & MAX_VALUE > 0
        sizes[full] = used.sum(axis=1)
        is_dense = np.repeat(full, sizes)
        words = np.empty(len(is_dense), np.uint16)
        words[is_dense], words[~is_dense] = dense[used], sparse
        return cls(words, sizes)

    @classmethod
    def join(cls, batches: Sequence["Batch"]) -> Self:
        return cls(np.concatenate([b.words for b in batches]), np.concatenate([b.sizes for b in batches]))

    def __len__(self) -> int:
        return len(self.sizes)

    def only(self, keep: NDArray[np.bool_]) -> "Batch":
        return Batch(self.words[np.repeat(keep, self.sizes)], self.sizes[keep])

    def union(self, groups: Ints, size: int) -> "Batch":
        """`size` sketches: the i-th unites those whose group is i. A negative group leaves one out."""
        wanted = groups >= 0
        if not wanted.all():
            return self.only(wanted).union(groups[wanted], size)
        # Narrow keys sort twice as fast.
        key: type[np.unsignedinteger] = np.uint32 if size < 1 << 32 - WORD_BITS else np.uint64
        keys = np.repeat((groups << WORD_BITS).astype(key), self.sizes) | self.words
        keys.sort()
        highest = np.ones(len(keys), np.bool_)
        highest[:-1] = (keys[:-1] ^ keys[1:]) >> VALUE_BITS != 0
        keys = keys.compress(highest)
        bounds = np.searchsorted(keys, (np.arange(size + 1) << WORD_BITS).astype(key))
        return Batch(keys.astype(np.uint16) & MAX_WORD, np.diff(bounds))

    def estimates(self) -> NDArray[np.float64]:
        zeros = REGISTERS - self.sizes
        estimates = REGISTERS * np.log(REGISTERS / np.maximum(zeros, 1))
        if (filled := zeros <= _FEW_ZEROS).any():
            large = self.only(filled)
            weights = zeros[filled] + np.add.reduceat(_WEIGHT[large.words], _starts(large.sizes))
            raw = _ALPHA * REGISTERS**2 / weights
            linear = (zeros[filled] > 0) & (raw < _LINEAR_BELOW)
            estimates[filled] = np.where(linear, estimates[filled], np.minimum(raw, _MAX_PEERS))
        return estimates

    def counts(self) -> Ints:
        """The estimates, as whole peers."""
        return np.rint(self.estimates()).astype(np.int64)

    def encode(self) -> list[bytes]:
        words = self.words.data
        spans = zip(_starts(self.sizes).tolist(), self.sizes.tolist(), strict=True)
        return [wire.encode(words[start : start + size]) for start, size in spans]


def count(sketches: Sequence[bytes]) -> int:
    """The distinct peers that stored sketches saw between them."""
    return int(Batch.decode(sketches).union(np.zeros(len(sketches), np.int64), 1).counts()[0])


def _starts(sizes: Ints) -> Ints:
    return np.cumsum(sizes) - sizes


def _runs(firsts: Ints, sizes: Ints, step: int) -> Ints:
    """`range(first, first + size * step, step)` for each pair, end to end."""
    return np.repeat(firsts - _starts(sizes) * step, sizes) + np.arange(0, sizes.sum() * step, step)
