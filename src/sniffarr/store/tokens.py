"""What the text index holds for a release: its words, and a facet for each filter that it passes.

With filters in the same index as words, any mix of them is one intersection, and counting reads no row.
A facet starts with "_", which no word does.
"""

from collections.abc import Iterable, Sequence

from sniffarr.values import GIB, Kind, Layer, Quality, VideoSource, Voice

LIKELY = 0.5
"""The probability from which a language counts as likely."""

_SIZES = (1, 2, 4, 8, 16, 32, 64)


def facet(value: Kind | Layer | Quality | VideoSource) -> str:
    return f"_{type(value).__name__[0].lower()}{int(value)}"


def matched(has_work: bool) -> str:
    return "_m1" if has_work else "_m0"


def season(number: int) -> str:
    return f"_s{number}"


def voice(language: str, heard: Voice) -> str:
    return f"_a{int(heard)}{language.replace('-', '').lower()}"


def sizes(size: int) -> list[str]:
    """A facet for each threshold that `size` reaches, smallest first."""
    return [f"_z{gib}" for gib in _SIZES if size >= gib * GIB]


def facets(
    values: Iterable[Kind | Layer | Quality | VideoSource],
    has_work: bool,
    size: int,
    seasons: Sequence[int],
    languages: Iterable[tuple[str, float | None, bool]],
) -> list[str]:
    """`languages` gives each one's tag, probability and whether it has a marker."""
    tokens = [*map(facet, values), matched(has_work), *sizes(size), *map(season, seasons)]
    for language, probability, marker in languages:
        if marker:
            tokens.append(voice(language, Voice.MARKER))
        if marker or (probability or 0) >= LIKELY:
            tokens.append(voice(language, Voice.LIKELY))
    return tokens


def join(words: Iterable[str], facets: Iterable[str]) -> str:
    """A space stands on both sides of every token, so a substring test finds whole tokens only."""
    return f" {' '.join((*words, *facets))} "


def words_of(tokens: str) -> list[str]:
    return [token for token in tokens.split() if token[0] != "_"]
