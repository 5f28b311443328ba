"""One pass over a name's words, which sorts out its tags, marks, dates, years and bare numbers."""

import re
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from sniffarr.names.dates import MONTHS, Dated, date_at
from sniffarr.names.files import VIDEO
from sniffarr.names.forms import DIGIT, FORMS
from sniffarr.names.lead_in import lead_in
from sniffarr.names.marks import Mark, follow
from sniffarr.names.tags import PAIRS, TAGS, Tag, compound_tag, frame_tag

MAX_NAME = 1000
"""The rules read this many characters of a name."""

YEARS = range(1880, 2040)
"""Later numbers belong to titles: `Blade Runner 2049`."""

_EXTENSIONS = (VIDEO | {"iso", "srt", "nzb", "torrent"}) - {"ts", "divx"}
_SAME_LENGTH = str.maketrans({"İ": "i", "–": "-", "—": "-", "‒": "-", "～": "~", "\xa0": " ", "ё": "е"})
_PUNCTUATION = re.compile(r"[^\w ]")
_ASCII_PUNCTUATION = bytes(code if chr(code).isalnum() else 32 for code in range(256))
_LETTERS = re.compile(r"[^\W\d]*")
_GLUED_MARK = re.compile(r"(?<=\w\w)s\d\d?e\d\d")
_NUMBER = re.compile(r"[0-9]{1,6}(?:v\d|(?<=\d\d)[ab])?")
_FRAME = re.compile(r"(\d{3,4}) ?[*×x] ?(\d{3,4})p?\b")
_PAIR_BEGINNINGS = frozenset(first for first, _ in PAIRS)


class Tagged(NamedTuple):
    start: int
    end: int
    tag: Tag


class _Word(NamedTuple):
    """What a word may be, whatever stands around it."""

    tag: Tag | None
    begins_pair: bool
    forms: Sequence[tuple[re.Pattern[str], bool]]
    offset: int
    """Where in the word its forms begin: `TitleS01E02`."""
    begins_date: bool
    is_number: bool


def _classify(word: str) -> _Word | None:
    tag = TAGS.get(word) or compound_tag(word)
    letters = _LETTERS.findall(word)[0] or DIGIT
    forms, offset = () if tag else FORMS.get(letters, ()), 0
    if not forms and (glued := _GLUED_MARK.search(word)):
        forms, offset = FORMS["s"], glued.start()
    begins_date = not tag and (letters == DIGIT or word in MONTHS)
    if tag or forms or begins_date or word in _PAIR_BEGINNINGS:
        return _Word(tag, word in _PAIR_BEGINNINGS, forms, offset, begins_date, bool(_NUMBER.fullmatch(word)))
    return None


_KNOWN = {word: _classify(word) for word in (*TAGS, *FORMS, *MONTHS, *_PAIR_BEGINNINGS)}
_classify_with_digits = lru_cache(maxsize=1 << 13)(_classify)


class Scan:
    """Positions are the same in `name` and in `text`, its lower case with spaces for dots and underscores."""

    __slots__ = ("dates", "group", "is_file", "marks", "name", "numbers", "start", "tags", "text", "years")

    def __init__(self, name: str) -> None:
        name = name[:MAX_NAME].strip()
        stem, _, ending = name.rpartition(".")
        self.is_file = bool(stem) and ending.lower() in _EXTENSIONS
        self.name = name = stem if self.is_file else name
        self.start, self.group = lead_in(name)
        self.tags: list[Tagged] = []
        self.marks: list[Mark] = []
        self.dates: list[Dated] = []
        self.years: list[int] = []
        """Where each stands."""
        self.numbers: list[tuple[int, int]] = []
        """Where each number that is nothing else starts and ends."""
        text = name.replace(".", " ").replace("_", " ")
        if text.isascii():
            self.text = text.lower()
            spaced = self.text.encode().translate(_ASCII_PUNCTUATION).decode()
        else:
            self.text = text.translate(_SAME_LENGTH).lower()
            spaced = _PUNCTUATION.sub(" ", self.text)
        self._sort(spaced.split(" "))

    def _sort(self, words: list[str]) -> None:
        end, taken = -1, 0
        for word, following in zip(words, [*words[1:], ""], strict=True):
            start = end + 1
            end = start + len(word)
            if start < taken or not word:
                continue
            known = _KNOWN.get(word) if word.isalpha() else _classify_with_digits(word[:40])
            if known is None:
                continue
            if known.begins_pair and (pair := PAIRS.get((word, following))):
                taken = end + 1 + len(following)
                self.tags.append(Tagged(start, taken, pair))
            elif known.tag:
                self.tags.append(Tagged(start, end, known.tag))
            else:
                taken = self._take(known, word, start)

    def _take(self, known: _Word, word: str, start: int) -> int:
        """Record the date, mark or number that begins here, if any, and say where it ends."""
        text, end = self.text, start + len(word)
        if known.begins_date and (dated := date_at(text, start)):
            self.dates.append(dated)
            return dated.end
        for pattern, doubtful in known.forms:
            found = pattern.match(text, start + known.offset)
            if found and (mark := follow(found, doubtful, self.is_file)):
                self.marks.append(mark)
                return mark.end
        if not known.is_number:
            return end
        if (frame := _FRAME.match(text, start)) and (tag := frame_tag(int(frame[1]), int(frame[2]))):
            self.tags.append(Tagged(start, frame.end(), tag))
            return frame.end()
        if len(word) == 4 and word.isdecimal() and int(word) in YEARS:
            self.years.append(start)
        else:
            self.numbers.append((start, end))
        return end
