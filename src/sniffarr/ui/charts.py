"""The geometry of the charts, in percent of their box. `macros/charts.html` draws them."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from sniffarr.ui.language import Language
from sniffarr.values import DAY


class Column(NamedTuple):
    label: str
    value: int


class Columns(NamedTuple):
    columns: list[Column]
    ceiling: int
    """A round, even number that no column passes."""


def columns(values: Sequence[Column]) -> Columns:
    highest = max((column.value for column in values), default=0)
    step = max(2, 10 ** (len(str(highest)) - 1))
    return Columns(list(values), max(step, math.ceil(highest / step) * step))


def over_time(
    newest_first: Sequence[int], days_each: int, count: int, now: float, words: Language
) -> Columns:
    """Daily counts that end today, summed into `count` columns of `days_each` days, oldest first."""
    periods = []
    for newest in reversed(range(0, count * days_each, days_each)):
        first, last = (words.day(now - age * DAY) for age in (newest + days_each - 1, newest))
        label = first if days_each == 1 else f"{first} – {last}"
        periods.append(Column(label, sum(newest_first[newest : newest + days_each])))
    return columns(periods)
