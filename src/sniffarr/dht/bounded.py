"""Memories that cannot outgrow their bound."""

import math
from array import array
from collections import OrderedDict
from typing import TypeVar
from zlib import crc32

K = TypeVar("K")
V = TypeVar("V")


class Recent(OrderedDict[K, V]):
    """A map that forgets what was `put` longest ago."""

    def __init__(self, bound: int) -> None:
        super().__init__()
        self.bound = bound

    def put(self, key: K, value: V) -> None:
        self[key] = value
        self.move_to_end(key)
        if len(self) > self.bound:
            self.popitem(last=False)


class Deadlines:
    """A time for each of millions of keys, at 4 bytes a slot.

    Keys that share a slot share its latest time, so a deadline may come late but never early.
    """

    _TICKS = 10  # a second; 32 bits of them outlast any uptime

    def __init__(self, slots: int) -> None:
        self._ticks = array("I", [0]) * slots

    def hold(self, key: bytes, until: float) -> None:
        slot = crc32(key) % len(self._ticks)
        self._ticks[slot] = max(self._ticks[slot], math.ceil(until * self._TICKS))

    def held(self, key: bytes, now: float) -> bool:
        return self._ticks[crc32(key) % len(self._ticks)] > now * self._TICKS
