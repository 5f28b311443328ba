"""Reads a name."""

import re
from collections.abc import Sequence

from sniffarr.names.reading import Reading, title_key
from sniffarr.values import Kind, Quality

_MARK = re.compile(r"(?i)(?<=[ ._(])(?:s(\d\d?)(?:e(\d{1,3}))?|((?:19|20)\d\d)|(2160|1080|720|480)p)\b")


def read(name: str, paths: Sequence[str] = ()) -> Reading:
    marks = list(_MARK.finditer(name))
    title = (name[: marks[0].start()] if marks else name).replace(".", " ").strip(" (")
    season, episode, year, lines = (next((int(m[n]) for m in marks if m[n]), None) for n in (1, 2, 3, 4))
    quality = Quality((None, 2160, 1080, 720, 480).index(lines))
    kind = Kind.SERIES if season else Kind.MOVIE if year and quality else Kind.UNKNOWN
    seasons, episodes = (season,) if season else (), (episode,) if episode else ()
    return Reading(
        kind, title, (title,), title_key(title, year), year, year, seasons, episodes, quality=quality
    )
