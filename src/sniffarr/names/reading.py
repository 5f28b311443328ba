"""What the rules make of a name."""

from datetime import date
from typing import NamedTuple

from sniffarr.names.text import fold_title
from sniffarr.values import Kind, Quality, VideoSource

_MAX_KEY_TITLE = 200


class Hit(NamedTuple):
    """A rule that applied, and the fragment of the name or path that it matched."""

    rule: str
    match: str


class Reading(NamedTuple):
    kind: Kind = Kind.UNKNOWN
    title: str = ""
    """The original title, where the name gives several."""
    titles: tuple[str, ...] = ()
    """Every title, in the name's order."""
    key: str = ""
    year: int | None = None
    key_year: int | None = None
    """The year that a matching work must have. A series has one only directly after its title."""
    seasons: tuple[int, ...] = ()
    episodes: tuple[int, ...] = ()
    absolutes: tuple[int, ...] = ()
    """Episode numbers counted from the start of the series, as anime has them."""
    air_date: date | None = None
    anime: bool = False
    quality: Quality = Quality.NONE
    source: VideoSource = VideoSource.UNKNOWN
    hits: tuple[Hit, ...] = ()

    @property
    def season(self) -> int | None:
        """The season, when there is exactly one."""
        return self.seasons[0] if len(self.seasons) == 1 else None

    @property
    def episode(self) -> int | None:
        """The episode, or else the absolute number, when there is exactly one."""
        numbers = self.episodes or self.absolutes
        return numbers[0] if len(numbers) == 1 else None


def title_key(title: str, year: int | None = None) -> str:
    """What the releases of one work share. It leaves the kind out, so that an unknown kind can be reused."""
    folded = fold_title(title)[:_MAX_KEY_TITLE]
    return f"{folded} {year}" if folded and year else folded
