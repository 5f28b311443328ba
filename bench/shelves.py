"""The world of the `wanted` simulation: what a Radarr and a Sonarr lack, and what is shared of it and when."""

from dataclasses import dataclass, field
from random import Random

from bench.corpus import VOCABULARY
from sniffarr.lab.arr import Result
from sniffarr.values import DAY, GIB, MIB, File
from tests.support.releases import torrent

_EPISODES = 10
_TAGS = "1080p.BluRay.x264-LUMEN"


@dataclass(frozen=True, eq=False)
class Release:
    name: str
    size: int
    at: float
    """When the index first stores it."""
    items: tuple = ()
    """What it truly fills. Nothing, for a look-alike."""
    files: int = 1
    peers: int = 20
    dead: bool = False
    """It has its peers when it is stored, and never again."""

    @property
    def torrent(self):
        files = [File(f"{n:02}.mkv", self.size // self.files) for n in range(1, self.files + 1)]
        return torrent(self.name, self.size, files if self.files > 1 else None)


@dataclass(frozen=True)
class _Unit:
    """What one release holds: a movie, an episode or a season."""

    stem: str
    items: tuple
    others: tuple
    """The stems of a remake, another season and the like."""


@dataclass
class Shelves:
    releases: list = field(default_factory=list)
    """Oldest first."""
    elsewhere: dict = field(default_factory=dict)
    """The other indexers' result for each item that they hold."""


def stock(radarr, sonarr, count, start, days):
    """Have the apps lack `count` items between them."""
    rng, shelves = Random(1), Shelves()
    titles = (f"{one} {other}".title() for one, other in zip(VOCABULARY[::2], VOCABULARY[1::2], strict=True))
    units = [_movie(radarr, next(titles), rng) for _ in range(count // 2)]
    for number in range(count // 2 // (2 * _EPISODES)):
        units += _series(sonarr, next(titles), number)

    held = 0
    for unit in rng.sample(units, len(units)):
        if held < count / 5:
            at = start - rng.uniform(1, 30) * DAY if held < count / 10 else start + rng.uniform(0, days) * DAY
            size, files = 4 * GIB * len(unit.items), len(unit.items)
            peers = rng.randint(4, 60)
            shelves.releases.append(Release(f"{unit.stem}.{_TAGS}", size, at, unit.items, files, peers))
            held += len(unit.items)
    for unit in rng.sample(units, len(units) // 2):
        shelves.releases.append(_look_alike(unit, start, days, rng))
    shelves.releases.sort(key=lambda release: release.at)

    stems = {item: unit.stem for unit in units for item in unit.items}
    for item in rng.sample(list(stems), len(stems) // 10):
        episode = f"E{item.number:02}" * stems[item].endswith(f".S{item.season:02}")
        shelves.elsewhere[item] = Result(f"{stems[item]}{episode}.1080p.BluRay.x264-USENET")
    return shelves


def _movie(radarr, title, rng):
    year, dotted = rng.randrange(1980, 2024), title.replace(" ", ".")
    others = f"{dotted}.{year + 1}", f"{dotted}.{year - 25}", f"{dotted}.2.{year + 2}"
    return _Unit(f"{dotted}.{year}", (radarr.add_movie(title, year, runtime=100),), others)


def _series(sonarr, title, number):
    """It lacks two seasons and has a third. One series in five is a remake, and one season in ten a pack."""
    remake, dotted = number % 5 == 0, title.replace(" ", ".")
    series = sonarr.add_entry(f"{title} (2020)" if remake else title, year=2020)
    own = f"{dotted}.2020" if remake else dotted
    for season in (1, 2):
        episodes = [sonarr.add_item(series, season=season, number=n) for n in range(1, _EPISODES + 1)]
        packed = number % 5 == 1 and season == 2
        for items in [episodes] if packed else [[episode] for episode in episodes]:
            part = "" if packed else f"E{items[0].number:02}"
            namesake = f"{dotted if remake else f'{dotted}.1995'}.S{season:02}{part}"
            yield _Unit(f"{own}.S{season:02}{part}", tuple(items), (f"{own}.S03{part}", namesake))
    for n in range(1, _EPISODES + 1):
        sonarr.add_item(series, season=3, number=n, quality="Bluray-1080p")


def _look_alike(unit, start, days, rng):
    at, died = start + rng.uniform(-days, days) * DAY, start - rng.uniform(2, 30) * DAY
    files, mark = len(unit.items), f"{rng.getrandbits(24):06X}"
    size = 4 * GIB * files
    return rng.choice(
        (
            Release(f"{rng.choice(unit.others)}.1080p.BluRay.x264-G{mark}", size, at, files=files),
            Release(f"{rng.choice(unit.others)}.1080p.WEB-DL.x264-G{mark}", size, at, files=files),
            Release(f"{unit.stem}.720p.HDTV.x264-G{mark}", size, at, files=files),
            Release(f"{unit.stem}.1080p.BluRay.x264-FAKE", 90 * MIB * files, at, files=files, peers=200),
            Release(f"{unit.stem}.1080p.BluRay.x264-DEAD", size, at, files=files, peers=1, dead=True),
            # Healthy until days before the start: some still have their week's peers.
            Release(f"{unit.stem}.1080p.BluRay.x264-LATE", size, died, files=files, dead=True),
        )
    )
