"""Slows down whoever guesses at the admin token."""

from dataclasses import dataclass

from sniffarr.values import MINUTE

FREE_GUESSES = 5
LONGEST_WAIT = MINUTE

_FORGOTTEN_AFTER = 15 * MINUTE
_MAX_CALLERS = 4096


@dataclass(frozen=True, slots=True)
class _Record:
    count: int
    at: float
    guess: int


class Guesses:
    """Wrong tokens by caller. From the fifth on, each earns a wait that doubles from one second."""

    def __init__(self) -> None:
        self._records: dict[str, _Record] = {}

    def wait(self, caller: str, now: float) -> float:
        """Seconds until the caller's next token is looked at."""
        record = self._records.get(caller)
        if record is None or record.count < FREE_GUESSES:
            return 0
        penalty = min(1 << min(record.count - FREE_GUESSES, 16), LONGEST_WAIT)
        return max(0, record.at + penalty - now) if now >= record.at else 0

    def wrong(self, caller: str, guess: str, now: float) -> None:
        record = self._records.get(caller)
        if record and now - record.at > _FORGOTTEN_AFTER:
            record = None
        # A script left with last month's token guesses nothing, and must not lock its neighbours out.
        if record and record.guess == hash(guess):
            return
        self._records.pop(caller, None)
        self._records[caller] = _Record(record.count + 1 if record else 1, now, hash(guess))
        if len(self._records) > _MAX_CALLERS:
            del self._records[next(iter(self._records))]
