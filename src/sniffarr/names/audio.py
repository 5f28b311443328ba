"""Signs of an audio language in a release's name and paths."""

import re
from collections.abc import Iterator, Sequence
from functools import cache
from typing import NamedTuple

import regex

from sniffarr.names.files import SUBTITLES, extension
from sniffarr.names.languages import LANGUAGES, Language
from sniffarr.names.reader import read
from sniffarr.names.text import fold_title, plain_words

_WORD = re.compile(r"(?:[^\W_]|[\u0300-\u036f])+")
_LONGEST_PHRASE = 3
_SHORTEST_STEM = 6
"""A voice's shorter spellings are abbreviations, and match as whole words only."""
_CLAUSE_END = re.compile(r"[|/\]);]")


class Heard(NamedTuple):
    language: str
    marker: bool = False
    script_hint: bool = False
    mark: str = ""
    """The marker as written: a studio if there is one, else a word."""
    studios: tuple[str, ...] = ()
    fragment: str = ""
    """The first marker of any sort, for the `audio.<tag>` rule."""


class _Marker(NamedTuple):
    written: str
    studio: str


def hear(name: str, paths: Sequence[str], languages: Sequence[str]) -> list[Heard]:
    """What the name and paths say of each language, given by its tag in `LANGUAGES`."""
    texts = [name, *(path for path in paths if extension(path) not in SUBTITLES)] if languages else []
    return [_ear(LANGUAGES[tag]).hear(tag, name, texts) for tag in languages]


def voice_labels(track_name: str, language: str = "ru") -> list[str]:
    """The kinds of voice-over that a track's name gives, such as Dub and MVO."""
    words = plain_words(track_name)
    return [
        label
        for label, stems in LANGUAGES[language].voices.items()
        if any(
            word == stem or (len(stem) >= _SHORTEST_STEM and word.startswith(stem))
            for stem in _phrases(stems)
            for word in words
        )
    ]


def _phrases(table: str) -> frozenset[str]:
    return frozenset(filter(None, map(fold_title, table.split(","))))


class _Ear:
    """One language's table, made ready for look-ups."""

    def __init__(self, language: Language) -> None:
        spellings = [entry.split("=") for entry in language.studios.split(",") if entry.strip()]
        self._studios = {fold_title(alias): names[0].strip() for names in spellings for alias in names}
        self._common = _phrases(language.common_words)
        self._markers = _phrases(language.words) | self._common | set(self._studios)
        self._subtitles = _phrases(language.subtitle_words)
        phrases = re.split("[,=]", f"{language.words},{language.common_words},{language.studios}")
        self._starts = self._markers.union(*(plain_words(phrase)[:1] for phrase in phrases))
        self._letter = regex.compile(rf"\p{{Script={language.script}}}") if language.script else None

    def hear(self, tag: str, name: str, texts: Sequence[str]) -> Heard:
        hint = bool(self._letter and any(map(self._letter.search, texts)))
        suspects = [text for text in texts if not self._starts.isdisjoint(plain_words(text))]
        title = set(plain_words(" ".join(read(name).titles))) if suspects else set()
        markers = [marker for text in suspects for marker in self._markers_in(text, title)]
        if not markers:
            return Heard(tag, script_hint=hint)
        studios: dict[str, str] = {}
        for marker in markers:
            if marker.studio:
                studios.setdefault(marker.studio, marker.written)
        written = tuple(studios.values())
        first = markers[0].written
        return Heard(tag, True, hint, written[0] if written else first, written, first)

    def _markers_in(self, text: str, title: set[str]) -> Iterator[_Marker]:
        found = list(_WORD.finditer(text))
        words = [fold_title(word[0]) for word in found]
        for start, word in enumerate(words):
            if word not in self._starts:
                continue
            for end in range(min(start + _LONGEST_PHRASE, len(words)), start, -1):
                phrase = "".join(words[start:end])
                if phrase not in self._markers:
                    continue
                studio = self._studios.get(phrase, "")
                is_common = phrase in self._common
                if is_common and (phrase in title or self._is_domain(text, found[start])):
                    break
                if studio or not self._is_about_subtitles(text, found, words, start):
                    yield _Marker(text[found[start].start() : found[end - 1].end()], studio)
                break

    @staticmethod
    def _is_domain(text: str, word: re.Match[str]) -> bool:
        """The `ru` of `tracker.ru` is not the `RU` of `Film.2020.RU.1080p`."""
        return len(word[0]) == 2 and word[0].islower() and text[word.start() - 1 : word.start()] == "."

    def _is_about_subtitles(self, text: str, found: list[re.Match[str]], words: list[str], at: int) -> bool:
        def beside(other: int) -> bool:
            if not (0 <= other < len(words) and words[other] in self._subtitles):
                return False
            left, right = sorted((at, other))
            gap = text[found[left].end() : found[right].start()]
            return not _CLAUSE_END.search(gap) and "," not in gap and "+" not in gap

        # In `Rus.Sub.Eng` the subtitles are English.
        heads_a_list = at + 2 < len(words) and len(words[at + 2]) == 3 and words[at + 2] in _SUBTITLE_CODES
        return beside(at - 1) or (beside(at + 1) and not heads_a_list)


_SUBTITLE_CODES = frozenset({"eng", "rus", "ukr"})
_ear = cache(_Ear)
