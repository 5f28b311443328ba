"""Settles which of a name's marks, dates and bare numbers place it in a series."""

import re
from datetime import date
from typing import NamedTuple

from sniffarr.names.bare import absolute_before_mark, bare_episode
from sniffarr.names.marks import Mark, more_episodes
from sniffarr.names.reading import Hit
from sniffarr.names.scan import Scan
from sniffarr.names.tags import MUSIC

_FILM_EPISODE = re.compile(r"(?:[eé]pisod\w*|эпизод|cap[ií]tulo) \d\b(?! *[\[(]?(?:19|20)\d\d)")
_ABSOLUTE_AFTER = re.compile(r" (?:- |\(|\[)(\d{2,4})(?=-\d| -| ?[\[\]()]|$)")


class Numbering(NamedTuple):
    start: int
    """Where the first of it stands, after the title's beginning."""
    title_start: int
    seasons: tuple[int, ...]
    episodes: tuple[int, ...]
    absolutes: tuple[int, ...]
    air_date: date | None
    hits: list[Hit]


def numbering(scan: Scan, limit: int, traits: set[str], is_video: bool) -> Numbering | None:
    """None for a name that is not of a series. `limit` is where its tags begin."""
    marks = [mark for mark in scan.marks if _is_believed(scan, mark, limit)]
    dates = [dated for dated in scan.dates if dated.start != scan.start or dated.end - dated.start != 8]
    if MUSIC in traits and not is_video and not marks:
        return None
    places = [(found.start, found.end) for found in (*marks, *dates)]
    bare = None
    if any(mark.seasons or mark.episodes for mark in marks) or dates:
        if scan.numbers and scan.numbers[0][0] < (first := min(places)[0]):
            bare = absolute_before_mark(scan, min(first, limit), traits)
    elif scan.numbers or traits:
        bare = bare_episode(scan, limit, traits)
    if bare:
        places.append((bare.start, bare.end))
        if bare.seasons:
            marks, bare = [bare], None
    if not places:
        return None
    places.sort()

    full = next((mark for mark in marks if mark.seasons and mark.episodes), None)
    season = full or next((mark for mark in marks if mark.seasons), None)
    episode = full or next((mark for mark in marks if mark.episodes), None)
    hits = [Hit("kind.series", scan.name[slice(*places[0])])]
    for rule, mark in (("season", season), ("episode", episode or bare)):
        if mark:
            hits.append(Hit(rule, scan.name[mark.start : mark.end]))

    episodes = episode.episodes if episode else ()
    absolutes = bare.episodes if bare else () if season else episodes
    if full and not bare and scan.group and (after := _ABSOLUTE_AFTER.match(scan.text, full.end)):
        absolutes = more_episodes(scan.text, after.end(), (), int(after[1]), loosely=False)[1]
    if season and bare and not episode:
        episodes = absolutes
    title_start = scan.start
    # A leading date or number has the title after it. After a leading mark comes the episode's own.
    if places[0][0] == title_start and (len(places) > 1 or not marks):
        title_start = places.pop(0)[1]
    start = next((start for start, _ in places if start >= title_start), len(scan.text))
    seasons = season.seasons if season else ()
    return Numbering(start, title_start, seasons, episodes, absolutes, dates[0].day if dates else None, hits)


def _is_believed(scan: Scan, mark: Mark, limit: int) -> bool:
    if mark.start < scan.start:
        return bool(mark.seasons and mark.episodes)
    text, is_alone = scan.text, len(scan.marks) == 1
    has_year_after = bool(scan.years) and scan.years[-1] > mark.start
    if text[mark.start].isdigit():
        # `10x10.2018` and `3x3 Eyes` are titles, and `5.1x2` is two audio tracks.
        if (
            mark.start == scan.start
            and (has_year_after or mark.doubtful or not is_alone)
            and mark.seasons
            and mark.episodes
        ):
            return text[mark.start : mark.end].partition("x")[2].startswith("0")
        if mark.doubtful:
            return (
                mark.start < limit
                and not scan.text.startswith(" ", mark.end, mark.end + has_year_after)
                and (is_alone or mark is not scan.marks[0])
            )
    if mark.doubtful and mark.seasons:  # `Series 4`
        others = any(other.seasons for other in scan.marks if other is not mark)
        return not (
            others
            or scan.group
            or mark.start == scan.start
            or (text.startswith("the ", mark.start - 4) and mark.start - 4 == scan.start)
        )
    if mark.seasons and mark.episodes:
        return True
    # In `x264-S56` it is the release group.
    if (
        mark.start > limit
        and text[mark.start - 1] == "-"
        and text[mark.start - 2] != " "
        and mark.end == len(text)
    ):
        return False
    if mark.episodes and (mark.doubtful or (has_year_after and _FILM_EPISODE.match(text, mark.start))):
        return mark.start < limit and any(other.seasons for other in scan.marks)
    return True
