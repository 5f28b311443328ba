"""Episodes that a name gives as a bare number. Titles have numbers too, so each rule wants some evidence."""

import re
from collections.abc import Callable
from typing import NamedTuple

from sniffarr.names.files import table
from sniffarr.names.forms import CARDINAL, SPELLED
from sniffarr.names.marks import Mark, more_episodes, span
from sniffarr.names.scan import Scan
from sniffarr.names.tags import BLURAY, BROADCAST, FANSUB

_COUNTED = table(
    """
    ufc bellator night wrestlemania room flight fahrenheit apollo agent district area route no nr number top
    vol volume part pt movie film chapter cd disc disk dvd the of
    """
)
"""The number after one of these belongs to the title."""

_RESOLUTIONS = (480, 576, 720, 1080, 2160)
_MOST_IN_A_SEASON = 40
_DIGITS = re.compile(r"\d+")
_CLOSES = re.compile(
    r"(?: \d\b)?(?: v\d)?(?: (?:end|final|fin|ova|oad|ona|special|raw|hd)\b)? *(?:$|[-~\[(\])|{])"
)
_PAIR = re.compile(r"(\d\d?)[ -](\d\d)\b(?![ -]?\d\d?\b)")
_PART = re.compile(rf"\b(?:part|pt) ?(\d\d?|{CARDINAL})\b")


class Number(NamedTuple):
    """A bare number, and what is known of the name around it."""

    scan: Scan
    start: int
    end: int
    digits: str
    before: str
    """The text from the title's beginning."""
    is_last: bool
    """No word stands between it and a dash, a bracket, a tag or the end."""
    has_year_after: bool
    traits: set[str]

    @property
    def is_padded(self) -> bool:
        return self.digits[0] == "0" and len(self.digits) > 1

    @property
    def is_fansub(self) -> bool:
        return bool(self.scan.group) or FANSUB in self.traits

    @property
    def is_counted(self) -> bool:
        return self.before.rstrip().rpartition(" ")[2] in _COUNTED

    def episodes(self) -> Mark:
        _, numbers, end = more_episodes(self.scan.text, self.end, (), int(self.digits), loosely=True)
        return Mark(self.start, end, (), numbers)


def _season_and_episode(number: Number) -> Mark | None:
    """`Title 02.09.avi`, `Title - 3-11.mkv`: one file is no range."""
    pair = _PAIR.match(number.scan.text, number.start)
    if not pair or number.is_fansub or number.has_year_after or number.is_counted:
        return None
    is_dotted = number.scan.name[pair.end(1)] == "." and (number.is_padded or " " in number.scan.name)
    if number.scan.is_file or is_dotted:
        return Mark(number.start, pair.end(), (int(pair[1]),), (int(pair[2]),))
    return None


def _range(number: Number) -> Mark | None:
    """`Title 01-12`, `Title (1017-1088)`, `[Group] Title 01 - 119`"""
    mark = number.episodes()
    if len(mark.episodes) < 2 or number.is_counted:
        return None
    if number.scan.text.startswith(" - ", number.end):
        return mark if number.is_padded else None
    return mark if number.is_padded or len(number.digits) > 2 or number.is_fansub else None


def _after_dash(number: Number) -> Mark | None:
    """`Title - 05`, `Title #5`"""
    before = number.before
    if not (before.endswith((" -", "#")) or (before.endswith(" ") and before.rstrip().endswith("-"))):
        return None
    if number.has_year_after and not (number.is_padded or (number.is_fansub and number.is_last)):
        return None
    return number.episodes() if number.is_last or number.is_padded else None


def _in_brackets(number: Number) -> Mark | None:
    """`Title [01]`"""
    is_alone = number.before.endswith(("[", "(")) and number.scan.text.startswith(("]", ")"), number.end)
    is_likely = number.is_padded or (number.is_fansub and len(number.digits) > 1)
    return number.episodes() if is_alone and is_likely else None


def _fansub_ending(number: Number) -> Mark | None:
    """`[Group] Title 13`, `Title 603 VOSTFR`"""
    is_likely = number.is_fansub and number.is_last and len(number.digits) > 1
    return number.episodes() if is_likely and not (number.is_counted or number.has_year_after) else None


def _run_together(number: Number) -> Mark | None:
    """`Title.307.HDTV` is season 3, episode 7, and `Title.10708.HDTV` has episodes 7 and 8."""
    digits, traits = number.digits, number.traits
    if len(digits) < 3 or number.is_fansub or number.is_counted or number.has_year_after:
        return None
    if BROADCAST not in traits and (BLURAY in traits or not number.is_last):
        return None
    if len(digits) > 4:
        season, first, last = int(digits[:-4]), int(digits[-4:-2]), int(digits[-2:])
        return Mark(number.start, number.end, (season,), span(first, last)) if last == first + 1 else None
    season, episode = divmod(int(digits), 100)
    if not (season and episode) or season > _MOST_IN_A_SEASON or (season > 19 and BROADCAST not in traits):
        return None
    if season > 9 and episode > _MOST_IN_A_SEASON:
        return number.episodes() if season < 13 else None
    return Mark(number.start, number.end, (season,), (episode,))


def _padded(number: Number) -> Mark | None:
    """`Title 07 Its Own Title`, `Title.12.HDTV`"""
    is_likely = number.is_padded or (
        BROADCAST in number.traits and number.is_last and len(number.digits) == 2
    )
    if not is_likely or number.is_counted or number.has_year_after or len(number.digits) > 4:
        return None
    return number.episodes() if number.is_fansub or number.digits != "007" else None


_Rule = Callable[[Number], Mark | None]
_RULES: tuple[_Rule, ...] = (
    _season_and_episode,
    _range,
    _after_dash,
    _in_brackets,
    _fansub_ending,
    _run_together,
    _padded,
)
"""The surest first."""


def bare_episode(scan: Scan, limit: int, traits: set[str]) -> Mark | None:
    """The episode of a name that has no mark. `limit` is where its tags begin."""
    numbers = _numbers(scan, limit, traits)
    inside = [number for number in numbers if number.before.strip("([ #")]
    for rule in _RULES if inside else ():
        for number in inside:
            if mark := rule(number):
                return mark
    if len(numbers) > len(inside) and (mark := _leading(numbers[0])):
        return mark
    return _part(scan, limit) if BROADCAST in traits else None


def absolute_before_mark(scan: Scan, limit: int, traits: set[str]) -> Mark | None:
    """The 27 of `Title - 27 (S02E03)`."""
    numbers = _numbers(scan, limit, traits)
    return next(filter(None, (_after_dash(number) for number in numbers if len(number.digits) > 1)), None)


def _numbers(scan: Scan, limit: int, traits: set[str]) -> list[Number]:
    text, numbers = scan.text, []
    last_year = scan.years[-1] if scan.years else -1
    for start, end in scan.numbers:
        if scan.start <= start < limit:
            digits, before = _DIGITS.findall(text, start, end)[0], text[scan.start : start]
            if int(digits) in _RESOLUTIONS and not before.endswith("- "):
                continue
            is_last = end + 1 >= limit or bool(_CLOSES.match(text, end, limit))
            numbers.append(Number(scan, start, end, digits, before, is_last, last_year > start, traits))
    return numbers


def _leading(number: Number) -> Mark | None:
    """`003. Title`, `[Group] 06 Title`"""
    is_likely = number.is_padded and number.digits != "007" and not number.has_year_after
    return number.episodes() if is_likely else None


def _part(scan: Scan, limit: int) -> Mark | None:
    """`Title.Part.2.HDTV` is an episode of a miniseries, where `Title.Part.2.2011` is a film."""
    part = _PART.search(scan.text, scan.start + 1, limit)
    if not part or (scan.years and scan.years[-1] > part.start()):
        return None
    return Mark(*part.span(), (), (SPELLED.get(part[1]) or int(part[1]),))
