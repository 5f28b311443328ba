"""Settles which of a name's marks, dates and bare numbers place it in a series."""

import re
from datetime import date
from typing import NamedTuple

from sniffarr.names.bare import absolute_after, absolute_before, bare_episode
from sniffarr.names.dates import Dated
from sniffarr.names.forms import Doubt
from sniffarr.names.marks import Mark
from sniffarr.names.reading import Hit
from sniffarr.names.scan import Scan
from sniffarr.names.tags import ANIME, FANSUB, MUSIC

_CHECKSUM = re.compile(r"[\[(][0-9a-f]{8}[\])]")
_FANSUB_GROUP = re.compile(r"subs?\b|raws?\b|anime|subsplease")
_LONG_RUNNING = 100


class Numbering(NamedTuple):
    title_start: int = 0
    title_end: int = 0
    seasons: tuple[int, ...] = ()
    episodes: tuple[int, ...] = ()
    absolutes: tuple[int, ...] = ()
    air_date: date | None = None
    hits: tuple[Hit, ...] = ()


NO_NUMBERING = Numbering()


def numbering(scan: Scan) -> Numbering | None:
    """None for a name that is not of a series."""
    marks = [mark for mark in scan.marks if _is_believed(scan, mark)]
    if not marks and MUSIC in scan.traits and not (scan.video or scan.is_file):
        return None
    dated = scan.dated if scan.dated and _is_air_date(scan, scan.dated) else None
    season, episode = _deciding(marks)
    places: list[Mark | Dated] = [*marks, dated] if dated else [*marks]

    bare = None
    if not (season or episode or dated):
        bare = bare_episode(scan)
    elif scan.numbers:
        bare = absolute_before(scan, min(place.start for place in places))
    if bare:
        places.append(bare)
        if bare.seasons:
            season, episode, bare = bare, bare, None
    if not places:
        return None
    places.sort(key=lambda place: place.start)

    hits = [Hit("kind.series", scan.written(places[0]))]
    if season:
        hits.append(Hit("season", scan.written(season)))
    if numbered := episode or bare:
        hits.append(Hit("episode", scan.written(numbered)))

    if episode and not bare:
        bare = absolute_after(scan, episode) if season else episode
    elif season and not episode:
        episode, bare = bare, None
    start, end = _title_bounds(scan, places, is_marked=bool(marks))
    return Numbering(
        start,
        end,
        season.seasons if season else (),
        episode.episodes if episode else (),
        bare.episodes if bare else (),
        dated.day if dated else None,
        tuple(hits),
    )


def is_anime(scan: Scan, numbers: Numbering) -> bool:
    """Whether the name is written the way fansub groups write theirs."""
    if ANIME in scan.traits:
        return True
    if scan.group:
        is_dashed = any(hit.rule == "episode" and " - " in hit.match for hit in numbers.hits)
        return bool(
            numbers.absolutes or is_dashed or _FANSUB_GROUP.search(scan.group) or _CHECKSUM.search(scan.text)
        )
    if not numbers.absolutes:
        return False
    is_long = not numbers.episodes and numbers.absolutes[-1] >= _LONG_RUNNING
    return is_long or FANSUB in scan.traits or bool(_CHECKSUM.search(scan.text))


def _deciding(marks: list[Mark]) -> tuple[Mark | None, Mark | None]:
    """The marks that give the season and the episode: the first with both, or else the first with each."""
    season = episode = None
    for mark in marks:
        if mark.seasons and mark.episodes:
            return mark, mark
        if mark.seasons:
            season = season or mark
        elif mark.episodes:
            episode = episode or mark
    return season, episode


def _title_bounds(scan: Scan, places: list[Mark | Dated], *, is_marked: bool) -> tuple[int, int]:
    start = scan.start
    # A leading date or number has the series' title after it. After a leading mark comes the episode's.
    if places[0].start == start and (len(places) > 1 or not is_marked):
        start = places[0].end
        if (dash := scan.text.find(" - ", start + 1, scan.limit)) > 0 and len(places) == 1:
            return start, dash
    for place in places:
        if start <= place.start < scan.limit:
            return start, place.start
    return start, scan.limit


def _is_air_date(scan: Scan, dated: Dated) -> bool:
    if dated.start == scan.start:
        return dated.end - dated.start != len("11.22.63")  # That one is a title.
    # After a film's year and tags, it is the day of the rip.
    return not (scan.years and scan.years[0] < scan.limit < dated.start)


def _is_believed(scan: Scan, mark: Mark) -> bool:
    is_whole = bool(mark.seasons and mark.episodes)
    if is_whole and mark.doubt is Doubt.NONE and mark.start != scan.start:
        return True
    if mark.start < scan.start:  # A group's name, such as `[E7]`.
        return False
    has_year_after = bool(scan.years) and scan.years[-1] > mark.start
    has_season_beside = any(other.seasons for other in scan.marks if other is not mark)
    is_first = mark.start == scan.start
    match mark.doubt:
        case Doubt.NONE if is_whole:  # `10x10.2018`
            return not (has_year_after and re.match(r"[1-9]\dx[1-9]", scan.text[mark.start : mark.end]))
        case Doubt.NONE:  # `x264-S56`
            return not (
                mark.start > scan.limit and mark.end == len(scan.text) and scan.text[mark.start - 1] == "-"
            )
        case _ if mark.start > scan.limit:
            return False
        case Doubt.TITLE if is_whole:
            return not (
                has_season_beside or (is_first and scan.numbers) or _has_year_next(scan, mark, is_first)
            )
        case Doubt.TITLE:
            return has_season_beside or not (has_year_after or is_first)
        case Doubt.NAME:
            return not (has_season_beside or scan.group or scan.text[scan.start : mark.start] in ("", "the "))
    return has_season_beside


def _has_year_next(scan: Scan, mark: Mark, anywhere: bool) -> bool:
    return any(mark.end <= at and (anywhere or at <= mark.end + 2) for at in scan.years)
