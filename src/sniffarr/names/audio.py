"""Signs of an audio language in a release's name and paths."""

import re
from collections.abc import Iterator, Sequence
from functools import cache
from typing import NamedTuple

import regex

from sniffarr.names.files import SUBTITLES, extension
from sniffarr.names.languages import LANGUAGES, Language
from sniffarr.names.reader import read
from sniffarr.names.text import fold_title, phrases, plain_words, table

_WORD = re.compile(r"(?:[^\W_]|[\u0300-\u036f])+")
_CLAUSE_END = re.compile(r"[|\]);+]| /")
_LANGUAGE_CODES = table("eng en rus ru ukr ua ger deu fre fra ita spa jap jpn chi kor pol")
_LONGEST_PHRASE = 3
_LONGEST_LIST = 6
_SHORTEST_STEM = 6
"""A voice's shorter spellings are abbreviations, and match as whole words only."""


class Heard(NamedTuple):
    language: str
    marker: bool = False
    script_hint: bool = False
    mark: str = ""
    """The marker as written: a studio if there is one, else a word."""
    studios: tuple[str, ...] = ()
    fragment: str = ""
    """The first marker of any sort, for the `audio.<tag>` rule."""


def hear(name: str, paths: Sequence[str], languages: Sequence[str]) -> list[Heard]:
    """What the name and paths say of each language, given by its tag in `LANGUAGES`."""
    return [_ear(LANGUAGES[tag]).hear(tag, name, paths) for tag in languages]


def voice_labels(track_name: str, language: str = "ru") -> list[str]:
    """The kinds of voice-over that a track's name gives, such as Dub and MVO."""
    words = plain_words(track_name)
    return [
        label
        for label, stems in _ear(LANGUAGES[language]).voices.items()
        if any(
            word == stem or (len(stem) >= _SHORTEST_STEM and word.startswith(stem))
            for stem in stems
            for word in words
        )
    ]


class _Words:
    """A text's words, folded, with what stands between them."""

    def __init__(self, text: str) -> None:
        self._text = text
        self._found = list(_WORD.finditer(text))
        self.folded = [fold_title(word[0]) for word in self._found]

    def written(self, first: int, last: int) -> str:
        return self._text[self._found[first].start() : self._found[last].end()]

    def gap_before(self, at: int) -> str:
        return self._text[self._found[at - 1].end() : self._found[at].start()] if at else ""


class _Ear:
    """One language's table, made ready for look-ups. Phrases are keyed by `fold_title`."""

    def __init__(self, language: Language) -> None:
        spellings = [entry.split("=") for entry in language.studios.split(",") if entry.strip()]
        self._studios = {fold_title(alias): names[0] for names in spellings for alias in names}
        self._common = set(map(fold_title, phrases(language.common_words)))
        markers = phrases(
            ",".join((language.words, language.common_words, language.studios.replace("=", ",")))
        )
        self._markers = set(map(fold_title, markers))
        self._beginnings = self._markers | {marker.split()[0] for marker in markers}
        self._subtitles = phrases(language.subtitle_words)
        self._letter = regex.compile(rf"\p{{Script={language.script}}}") if language.script else None
        self.voices = {label: phrases(stems) for label, stems in language.voices.items()}

    def hear(self, tag: str, name: str, paths: Sequence[str]) -> Heard:
        everything = "/".join((name, *paths))
        hint = bool(self._letter and self._letter.search(everything))
        if self._beginnings.isdisjoint(plain_words(everything)):
            return Heard(tag, script_hint=hint)
        texts = [name, *(path for path in paths if extension(path) not in SUBTITLES)]
        markers = [
            marker
            for text in texts
            if not self._beginnings.isdisjoint(plain_words(text))
            for marker in self._markers_in(_Words(text))
        ]
        if not self._common.isdisjoint(phrase for phrase, _ in markers):
            in_title = self._common.intersection(plain_words(" ".join(read(name).titles)))
            markers = [marker for marker in markers if marker[0] not in in_title]
        if not markers:
            return Heard(tag, script_hint=hint)
        studios: dict[str, str] = {}
        for phrase, written in markers:
            if phrase in self._studios:
                studios.setdefault(self._studios[phrase], written)
        first = markers[0][1]
        return Heard(tag, True, hint, next(iter(studios.values()), first), tuple(studios.values()), first)

    def _markers_in(self, words: _Words) -> Iterator[tuple[str, str]]:
        """Each marker, folded and as written. Of those that begin at one word, the longest."""
        for first, word in enumerate(words.folded):
            if word not in self._beginnings:
                continue
            for last in reversed(range(first, min(first + _LONGEST_PHRASE, len(words.folded)))):
                phrase = "".join(words.folded[first : last + 1])
                if phrase in self._markers:
                    if phrase in self._studios or not (
                        _is_domain(words, first) or self._is_of_subtitles(words, first)
                    ):
                        yield phrase, words.written(first, last)
                    break

    def _is_of_subtitles(self, words: _Words, at: int) -> bool:
        """True in `Sub (Eng, Rus)` and `Rus.Subs`, but not in `Rus.Sub.Eng`."""
        for earlier in reversed(range(max(at - _LONGEST_LIST, 0), at)):
            if _CLAUSE_END.search(words.gap_before(earlier + 1)):
                break
            if words.folded[earlier] in self._subtitles:
                return True
            if words.folded[earlier] not in _LANGUAGE_CODES:
                break
        following, then, *_ = *words.folded[at + 1 : at + 3], "", ""
        return (
            following in self._subtitles
            and len(words.gap_before(at + 1)) == 1
            and then not in _LANGUAGE_CODES
        )


def _is_domain(words: _Words, at: int) -> bool:
    """The `ru` of `tracker.ru` is not the `RU` of `Film.2020.RU.1080p`."""
    written = words.written(at, at)
    return len(written) == 2 and written.isascii() and written.islower() and words.gap_before(at) == "."


_ear = cache(_Ear)
