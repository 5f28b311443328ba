"""Which /24s are worth listening to. Some answer the walk with samples that they make up."""

import math
from dataclasses import dataclass
from typing import NamedTuple

from sniffarr.dht.bounded import Recent
from sniffarr.values import DAY, HOUR, MINUTE

BLOCKS = 50_000
_SENTENCES = 10_000

# About one honest sample in eight gives metadata, so 40 misses in a row befall one honest block in 200.
_LIMIT = 40
_SECOND_CHANCE = _LIMIT // 2
_CREDIT = -2 * _LIMIT
_NEW_ID = 10
_PROBATION = 10 * MINUTE


@dataclass(slots=True)
class _Standing:
    misses: int = 0
    unproven: int = 0
    """Samples taken on trust since `probation_began`."""
    probation_began: float = -math.inf


class _Sentence(NamedTuple):
    until: float
    length: float


class Reputation:
    def __init__(self) -> None:
        self._blocks: Recent[bytes, _Standing] = Recent(BLOCKS)
        # Kept apart, since the stream of honest blocks would push these out within minutes.
        self._sentences: Recent[bytes, _Sentence] = Recent(_SENTENCES)

    def ignores(self, block: bytes, now: float) -> bool:
        return block in self._sentences and now < self._sentences[block].until

    def awaits_proof(self, block: bytes, now: float) -> bool:
        """Whether it gave enough samples to be judged by. Verdicts lag, and a cluster is many nodes."""
        standing = self._blocks.get(block)
        return (
            standing is not None
            and standing.misses >= 0
            and standing.unproven >= _LIMIT
            and now < standing.probation_began + _PROBATION
        )

    def sampled(self, block: bytes, count: int, now: float) -> None:
        standing = self._standing(block)
        if now >= standing.probation_began + _PROBATION:
            standing.unproven, standing.probation_began = 0, now
        standing.unproven += count

    def gave_metadata(self, block: bytes) -> None:
        self._blocks.put(block, _Standing(misses=_CREDIT))
        self._sentences.pop(block, None)

    def gave_nothing(self, block: bytes, now: float) -> None:
        self._blame(block, 1, now)

    def changed_id(self, block: bytes, now: float) -> None:
        self._blame(block, _NEW_ID, now)

    def _blame(self, block: bytes, misses: int, now: float) -> None:
        if self.ignores(block, now):
            return
        standing = self._standing(block)
        standing.misses += misses
        if standing.misses >= _LIMIT:
            standing.misses, last = _SECOND_CHANCE, self._sentences.get(block)
            length = min(2 * last.length, DAY) if last else HOUR
            self._sentences.put(block, _Sentence(now + length, length))

    def _standing(self, block: bytes) -> _Standing:
        standing = self._blocks.get(block) or _Standing()
        self._blocks.put(block, standing)
        return standing
