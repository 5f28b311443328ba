"""What a name's tags add up to: its quality and its source."""

from collections.abc import Sequence

from sniffarr.names.scan import Scan, Tagged
from sniffarr.names.tags import BLURAY, CODEC, UNTOUCHED
from sniffarr.values import VideoSource

_SOURCES = (VideoSource.WEB, VideoSource.REMUX, VideoSource.DISC, VideoSource.RIP, VideoSource.OTHER)
"""The first that a name has wins: `WEB-DL.Remux` is from the web, and `BluRay.Remux` no rip."""


def picture(scan: Scan, title_start: int, title_end: int) -> tuple[Tagged | None, VideoSource]:
    """The tag that gives the quality, and the source. Words of the title do not count: `The.Web.2019`."""
    best, trust, sources = None, 0, []
    for tagged in scan.tags:
        start, _, tag = tagged
        if title_start <= start < title_end:
            continue
        if tag.trust > trust:
            best, trust = tagged, tag.trust
        if tag.source:
            sources.append(tag.source)
    return best, _source(scan, sources)


def _source(scan: Scan, sources: Sequence[VideoSource]) -> VideoSource:
    for source in _SOURCES:
        if source in sources:
            return VideoSource.DISC if source is VideoSource.RIP and _is_whole_disc(scan) else source
    return VideoSource.UNKNOWN


def _is_whole_disc(scan: Scan) -> bool:
    """An encode names its encoder. A whole Blu-ray says so, or names a codec that discs come in."""
    if BLURAY not in scan.traits or CODEC in scan.traits:
        return False
    return UNTOUCHED in scan.traits or "complete blu" in scan.text or "complete uhd" in scan.text
