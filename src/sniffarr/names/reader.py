"""Reads a name: what it is, of which work, and how good a copy."""

import re
from collections import Counter
from collections.abc import Sequence

from sniffarr.names import files, tags
from sniffarr.names.numbering import Numbering, numbering
from sniffarr.names.reading import Hit, Reading, title_key
from sniffarr.names.scan import Scan, Tagged
from sniffarr.names.titles import original, titles_in
from sniffarr.values import Kind, Quality, VideoSource

_PATHS_READ = 8
_SOURCES_BY_WEIGHT = (
    VideoSource.WEB,
    VideoSource.REMUX,
    VideoSource.DISC,
    VideoSource.RIP,
    VideoSource.OTHER,
)
_QUALITY_RULES = {quality: f"quality.{quality.label}" for quality in Quality}
_CHECKSUM = re.compile(r"[\[(][0-9a-f]{8}[\])]")
_FANSUB_GROUP = re.compile(r"subs?\b|raws?\b|anime|subsplease|judas|ember")
_WORD = re.compile(r"\w")
_REISSUE = re.compile(r" (?:remaster|restor|re-?release|extended|director|criterion|unrated|\d+th anniv)")


def read(name: str, paths: Sequence[str] = ()) -> Reading:
    """What a release's name says. Its files' `paths` decide the kind when the name leaves it open."""
    reading = _read_name(name)
    if paths and not (reading.kind and (reading.quality or reading.source)):
        return _with_paths(reading, paths)
    return reading


def _read_name(name: str) -> Reading:
    scan = Scan(name)
    length = len(scan.text)
    limit = next(
        (tagged.start for tagged in scan.tags if tagged.tag.ends_title and tagged.start > scan.start), length
    )
    traits = {tagged.tag.trait for tagged in scan.tags}
    is_video = any(
        tag.quality or tag.trait == tags.CODEC or (tag.source and tag.ends_title) for _, _, tag in scan.tags
    )
    series = numbering(scan, limit, traits, is_video or scan.is_file)

    start, end = (series.title_start, min(series.start, limit)) if series else (scan.start, limit)
    year_at = _year_position(scan, start, end, bool(series))
    follows_title = year_at is not None and start < year_at < end
    if year_at is not None and follows_title:
        end = next(at for at in scan.years if at == year_at)
    elif year_at == start:
        start += 4
    titles = titles_in(
        scan.name,
        start,
        end,
        min(limit, year_at if year_at and year_at >= end else limit),
        before_tag=end == limit < length,
    )
    title = original(titles)
    year = None if year_at is None else int(scan.text[year_at : year_at + 4])

    said = [
        tagged
        for tagged in scan.tags
        if tagged.start >= end or tagged.start < start or (tagged.tag.ends_title and tagged.start > start)
    ]
    best = _best_quality(said)
    source = _source(said, traits, scan.text) if is_video or series else VideoSource.UNKNOWN
    kind, hits = Kind.UNKNOWN, []
    if series:
        kind, hits = Kind.SERIES, series.hits
    elif year and title and is_video and (evidence := best or _video_tag(said)):
        kind, hits = Kind.MOVIE, [Hit("kind.movie", f"{year} {scan.name[evidence.start : evidence.end]}")]
    if year:
        hits.append(Hit("year", str(year)))
    quality = best.tag.quality if best else Quality.NONE
    if best:
        hits.append(Hit(_QUALITY_RULES[quality], scan.name[best.start : best.end]))

    key_year = year if follows_title or not series else None
    seasons, episodes, absolutes, air_date = series[2:6] if series else ((), (), (), None)
    return Reading(
        kind, title, titles, title_key(title, key_year), year, key_year, seasons, episodes, absolutes, air_date,
        _is_anime(scan, series, traits), quality, source, tuple(hits),
    )  # fmt: skip


def _year_position(scan: Scan, start: int, end: int, is_series: bool) -> int | None:
    """Which year is the work's. Others belong to its title (`Wonder.Woman.1984.2020`) or to a reissue."""
    if not scan.years:
        return None
    text = scan.text
    inside = [at for at in scan.years if start < at < end and _WORD.search(text, start, at)]
    for at in inside:
        is_bracketed = text[at - 1] in "([" or text.startswith("/ ", at - 2)
        opens_range = text[at + 4 : at + 5] == "-" and at + 5 in inside and text[at - 1] != "-"
        if is_bracketed or opens_range or _REISSUE.match(text, at + 4):
            return at
    # `2049` stays in `Title 2019 (2020)` even when tags came first, as Russian trackers have it.
    if inside:
        return inside[-1]
    for at in scan.years:
        if (
            (at >= end or at < start)
            and text[at] + text[at + 1] != "18"
            and not text.endswith(("bt ", "x"), 0, at)
        ):
            return at
    is_leading = scan.years[0] == start and not is_series and len(text[start:end].split()) > 2
    return start if is_leading else None


def _best_quality(said: list[Tagged]) -> Tagged | None:
    best, trust = None, 0
    for tagged in said:
        if tagged.tag.trust > trust:
            best, trust = tagged, tagged.tag.trust
    return best


def _video_tag(said: list[Tagged]) -> Tagged | None:
    return next((tagged for tagged in said if tagged.tag.source or tagged.tag.trait == tags.CODEC), None)


def _source(said: list[Tagged], traits: set[str], text: str) -> VideoSource:
    sources = {tagged.tag.source for tagged in said}
    for source in _SOURCES_BY_WEIGHT:
        if source in sources:
            # An encode names its encoder. A whole disc says so, or names the codec that discs come in.
            may_be_disc = source is VideoSource.RIP and tags.BLURAY in traits and tags.CODEC not in traits
            is_disc = may_be_disc and (
                tags.UNTOUCHED in traits or "complete blu" in text or "complete uhd" in text
            )
            return VideoSource.DISC if is_disc else source
    return VideoSource.UNKNOWN


def _is_anime(scan: Scan, series: Numbering | None, traits: set[str]) -> bool:
    if tags.ANIME in traits or (scan.group and _FANSUB_GROUP.search(scan.group)):
        return True
    if (
        series
        and series.absolutes
        and (scan.group or tags.FANSUB in traits or (not series.episodes and series.absolutes[-1] > 99))
    ):
        return True
    return bool((scan.group or series) and _CHECKSUM.search(scan.text))


def _with_paths(reading: Reading, paths: Sequence[str]) -> Reading:
    videos = [path for path in paths if files.extension(path) in files.VIDEO]
    if not videos:
        song = next((path for path in paths if files.extension(path) in files.AUDIO), None)
        if song is None or reading.quality or reading.source:
            return reading
        return Reading(
            Kind.MUSIC, reading.title, reading.titles, year=reading.year, hits=(Hit("kind.music", song),)
        )
    if reading.kind:
        return reading
    features = [path for path in videos[: 2 * _PATHS_READ] if not files.is_extra(path)][:_PATHS_READ]
    readings = [_read_name(path.replace("/", " ")) for path in features]
    # Anything may be numbered, so a bare number makes a series only in a fansub's name.
    votes = [
        each
        for each in readings
        if each.kind is Kind.MOVIE
        or each.seasons
        or each.episodes
        or each.air_date
        or (each.kind and each.anime)
    ]
    if not votes:
        return reading
    kind, count = Counter(each.kind for each in votes).most_common(1)[0]
    # Several films are a collection, which no work has.
    if 2 * count <= len(readings) or (kind is Kind.MOVIE and len({each.key for each in votes}) > 1):
        return reading
    first = next(each for each in votes if each.kind is kind)
    reading = reading._replace(
        kind=kind, anime=reading.anime or first.anime, hits=(first.hits[0], *reading.hits)
    )
    if kind is Kind.MOVIE and not reading.year:
        return reading._replace(
            year=first.year, key_year=first.year, key=title_key(reading.title, first.year)
        )
    return reading
