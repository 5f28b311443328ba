"""The releases that the lab's swarm shares and its stand-ins know: the same ones in every run."""

import random
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

from sniffarr.lab.torrents import LabTorrent, invent
from sniffarr.lab.works import ALIEN, MOVIES, SERIES, WORKS, LabWork, work
from sniffarr.values import GIB, KIB, MIB, File, Kind, Rejection

__all__ = ["ALIEN", "MOVIES", "RELEASES", "SERIES", "UNRELEASED", "WORKS", "LabRelease", "LabWork", "work"]

_MOST_PEERS = 20
_GROUPS = ("LUMEN", "KESTREL", "NORTHSTAR", "TiDE", "OAKLEAF", "PRiSM", "HALCYON", "EMBER")
_STUDIOS = ("LostFilm", "NewStudio", "HDRezka")
# Tags, and GiB an hour.
_FORMATS = (
    ("1080p.BluRay.x264", 5.0),
    ("1080p.WEB-DL.DDP5.1.H.264", 3.0),
    ("2160p.WEB-DL.DDP5.1.Atmos.DV.HDR.H.265", 9.0),
    ("720p.WEBRip.x264", 1.0),
    ("1080p.BluRay.x265.10bit.AAC5.1", 1.6),
    ("2160p.UHD.BluRay.REMUX.HDR.HEVC.TrueHD.7.1", 28.0),
    ("1080p.BluRay.REMUX.AVC.DTS-HD.MA.5.1", 14.0),
    ("DVDRip.XviD", 0.7),
)
_BROADCAST = _FORMATS[1:4]
_REMADE = {title for title, count in Counter(each.title for each in WORKS).items() if count > 1}


@dataclass(frozen=True)
class LabRelease:
    """`kind`, `work` and `rejection` are the truth about it, whatever its name lets on."""

    name: str
    files: tuple[File, ...]
    peers: int = 1
    kind: Kind = Kind.OTHER
    work: LabWork | None = None
    season: int | None = None
    episode: int | None = None
    rejection: Rejection | None = None

    @property
    def size(self) -> int:
        return sum(file.size for file in self.files)

    @cached_property
    def torrent(self) -> LabTorrent:
        return invent(self.name, self.files)

    @property
    def infohash(self) -> bytes:
        return self.torrent.infohash


def _dotted(title: str) -> str:
    return ".".join(re.findall(r"\w+", title.replace("'", "").replace("&", "and")))


def _release(
    of: LabWork,
    name: str,
    hourly: float,
    season: int | None = None,
    episode: int | None = None,
    episodes: int = 0,
) -> LabRelease:
    """One video, or a pack of so many `episodes`."""
    rng = random.Random(name)

    def size() -> int:
        return int(hourly * GIB * of.runtime / 60 * rng.uniform(0.85, 1.15))

    if episodes:
        stem = f"{_dotted(of.title)}.S{season:02}"
        files = [File(f"{stem}E{number:02}.mkv", size()) for number in range(1, episodes + 1)]
    elif name.endswith(".mkv"):
        files = [File(name, size())]
    else:
        stem = name.replace(" / ", " - ")
        files = [File(f"{stem}.{'avi' if 'XviD' in name else 'mkv'}", size())]
        files += [File(f"{stem}.nfo", 4 * KIB), File("Subs/English.srt", 90 * KIB)][: rng.randrange(3)]
    peers = min(_MOST_PEERS, int(rng.paretovariate(1.6) * (1 + of.popularity / 25)))
    return LabRelease(name, tuple(files), peers, of.kind, of, season, episode)


def _of_movie(movie: LabWork) -> Iterator[LabRelease]:
    rng = random.Random(movie.tmdb_id)
    title, russian, year = movie.title, movie.russian_title, movie.year
    for tags, hourly in rng.sample(_FORMATS, rng.randint(1, 3) + (movie.popularity > 40)):
        yield _release(movie, f"{_dotted(title)}.{year}.{tags}-{rng.choice(_GROUPS)}", hourly)
    others = (
        (f"{title} ({year}) [1080p] [WEBRip] [5.1]", 1.1),
        (f"{russian} ({year}) BDRip 1080p", 5.5),
        (f"{russian} / {title} ({year}) WEB-DL 2160p | Дубляж", 8.0),
        (f"{_dotted(title)}.{year}.720p.BluRay.Rus.Eng.mkv", 2.5),
    )
    for name, hourly in rng.sample(others, rng.randint(0, 2)):
        yield _release(movie, name, hourly)


def _of_series(series: LabWork) -> Iterator[LabRelease]:
    rng = random.Random(series.tmdb_id)
    remade = series.title in _REMADE
    title = _dotted(series.title) + (f".{series.year}" if remade else "")
    group = rng.choice(_GROUPS)
    for season, count in enumerate(series.seasons, 1):
        tags, hourly = rng.choice(_BROADCAST)
        yield _release(series, f"{title}.S{season:02}.{tags}-{group}", hourly, season, episodes=count)
        if not remade and rng.random() < 0.5:
            name = f"{series.russian_title} / {series.title} / Сезон: {season} / Серии: 1-{count} из {count}"
            name += f" [{series.year + season - 1}, WEB-DL 1080p] MVO ({rng.choice(_STUDIOS)})"
            yield _release(series, name, 3.0, season, episodes=count)
    season, last = len(series.seasons), series.seasons[-1]
    for episode in range(last - 2, last + 1):
        stem = f"{title}.S{season:02}E{episode:02}"
        tags, hourly = rng.choice(_BROADCAST)
        yield _release(series, f"{stem}.{tags}-{group}", hourly, season, episode)
        if rng.random() < 0.4:
            yield _release(series, f"{stem}.1080p.rus.LostFilm.TV.mkv", 2.4, season, episode)


def _of_work(of: LabWork) -> Iterator[LabRelease]:
    if of is ALIEN:
        yield _release(of, "Чужой (1979) BDRip 1080p", 5.5)
        yield _release(of, "Alien.1979.2160p.UHD.BluRay", 26.0)
    elif of.kind is Kind.MOVIE:
        yield from _of_movie(of)
    elif of.series_type == "daily":
        for day in range(10, 15):
            yield _release(of, f"{_dotted(of.title)}.2025.11.{day}.720p.WEB.h264-TiDE", 1.2)
    elif of.series_type == "anime":
        for number in range(19, 25):
            name = f"[Hoshizora] {of.title} - {number} (1080p) [{random.Random(number).getrandbits(32):08X}]"
            yield _release(of, f"{name}.mkv", 3.2, 1, number)
    else:
        yield from _of_series(of)


def _stray(
    name: str,
    kind: Kind,
    extension: str,
    size: int,
    count: int = 1,
    of: LabWork | None = None,
    rejection: Rejection | None = None,
) -> LabRelease:
    paths = [f"{name}.{extension}"] if count == 1 else [f"{n:02}.{extension}" for n in range(1, count + 1)]
    files = tuple(File(path, size + 4099 * n) for n, path in enumerate(paths))
    return LabRelease(name, files, random.Random(name).randint(1, 4), kind, of, rejection=rejection)


def _strays() -> Iterator[LabRelease]:
    # The name does not tell the kind.
    for title in ("Polar Postman", "Lighthouse for Sale", "Seventh Winter Road"):
        yield _stray(work(title).russian_title, Kind.MOVIE, "avi", 1400 * MIB, of=work(title))
    for title in ("Cinder Lake", "Moth Season"):
        yield _stray(title, Kind.MOVIE, "mp4", 1900 * MIB, of=work(title))
    yield _stray("Ember Coast", Kind.SERIES, "mkv", 900 * MIB, 8, of=work("Ember Coast"))
    for name in ("Regatta finals, camera two", "Лекции о северном сиянии", "drone_footage_raw"):
        yield _stray(name, Kind.OTHER, "mp4", 700 * MIB, 3)

    # No service knows these.
    for name in ("The.Unlisted.Picture.2023.1080p.WEB-DL.x264-TiDE", "Забытая плёнка (1991) DVDRip"):
        yield _stray(name, Kind.MOVIE, "mkv", 2 * GIB)
    yield _stray("Basement.Puppet.Hour.S01E03.720p.HDTV.x264-EMBER", Kind.SERIES, "mkv", 600 * MIB)

    for name in ("The Paper Satellites - Low Orbit (2022) [FLAC]", "Moss Engine - Discography [FLAC]"):
        yield _stray(name, Kind.MUSIC, "flac", 34 * MIB, 12)
    for name in ("VA - Harbour Lights Jazz (2024) MP3 320kbps", "Полярный экспромт - Оттепель (2019) MP3"):
        yield _stray(name, Kind.MUSIC, "mp3", 9 * MIB, 16)

    for name, kind, extension, size, rejection in (
        ("Example.Studio.XXX.1080p.MP4", Kind.ADULT, "mp4", GIB, Rejection.ADULT),
        ("PixelForge Studio v12.4 x64 + Crack", Kind.SOFTWARE, "exe", 800 * MIB, Rejection.SOFTWARE),
        ("Field Guide to Imaginary Birds EPUB", Kind.BOOK, "epub", 80 * MIB, Rejection.BOOK),
        ("Udemy - Knots for Beginners", Kind.OTHER, "mp4", 2 * GIB, Rejection.COURSE),
        ("Orbit.of.Ashes.2025.Teaser.720p", Kind.OTHER, "mp4", 20 * MIB, Rejection.SMALL),
        ("survey-tiles-north", Kind.OTHER, "tif", 3 * GIB, Rejection.NO_MEDIA),
        ("九つの紙の月 2021 1080p", Kind.MOVIE, "mkv", 4 * GIB, Rejection.SCRIPT),
    ):
        yield _stray(name, kind, extension, size, rejection=rejection)


UNRELEASED = (work("Nightjar Run"), work("The Long Low Tide"), work("Wintering Grounds"))
"""The services know these, and the swarm has nothing of them."""

RELEASES = (*(release for of in WORKS if of not in UNRELEASED for release in _of_work(of)), *_strays())
