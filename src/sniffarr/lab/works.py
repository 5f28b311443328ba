"""The lab's movies and series. All are invented but Alien."""

import random
from collections.abc import Iterator
from dataclasses import dataclass
from importlib.resources import files

from sniffarr.values import Kind

_LANGUAGES = {"AR": "es", "BR": "pt", "DE": "de", "ES": "es", "FI": "fi", "FR": "fr", "IS": "is", "IT": "it"}
_LANGUAGES |= {"JP": "ja", "KR": "ko", "MX": "es", "NL": "nl", "NO": "no", "RU": "ru", "SE": "sv"}
# Beyond the numbers that the real services have given out.
_FIRST_ID = 9_000_001


@dataclass(frozen=True)
class LabWork:
    kind: Kind
    tmdb_id: int
    title: str
    year: int
    russian_title: str = ""
    imdb_id: str = ""
    tvdb_id: int | None = None
    overview: str = ""
    russian_overview: str = ""
    genres: tuple[str, ...] = ()
    country: str = "US"
    rating: float = 0.0
    votes: int = 0
    popularity: float = 1.0
    runtime: int = 0
    seasons: tuple[int, ...] = ()
    """The episodes of each season, from season 1."""
    series_type: str = "standard"
    """As Sonarr has it: standard, daily or anime."""
    aliases: tuple[str, ...] = ()
    """Alternative titles, which TMDB searches but does not show."""

    @property
    def name(self) -> str:
        """What the API calls it: m348, tv1399."""
        return f"{'m' if self.kind is Kind.MOVIE else 'tv'}{self.tmdb_id}"

    @property
    def language(self) -> str:
        return _LANGUAGES.get(self.country, "en")

    @property
    def original_title(self) -> str:
        return self.russian_title if self.language == "ru" else self.title

    @property
    def poster_path(self) -> str:
        """The TMDB stand-in serves it under /t/p/w342."""
        return f"/{self.name}.svg"


ALIEN = LabWork(
    Kind.MOVIE,
    348,
    "Alien",
    1979,
    russian_title="Чужой",
    imdb_id="tt0078748",
    overview="A towing ship answers a signal from a dead world, and leaves with one passenger more.",
    russian_overview="Буксир отвечает на сигнал с мёртвой планеты и улетает с лишним пассажиром.",
    genres=("Horror", "Science Fiction"),
    rating=8.2,
    votes=15_000,
    popularity=90.0,
    runtime=117,
)


def _invented() -> Iterator[LabWork]:
    text = files("sniffarr.lab").joinpath("titles.txt").read_text(encoding="utf-8")
    rows = (line.split("|") for line in text.splitlines() if not line.startswith("#"))
    for number, (form, title, russian, year, country, genres, overview, in_russian) in enumerate(
        rows, _FIRST_ID
    ):
        rng = random.Random(number)
        form, _, seasons = form.partition(":")
        movie = form == "movie"
        yield LabWork(
            Kind.MOVIE if movie else Kind.SERIES,
            number,
            title,
            int(year),
            russian_title=russian,
            imdb_id=f"tt9{number}",
            tvdb_id=None if movie else number + 500_000,
            overview=overview,
            russian_overview=in_russian,
            genres=tuple(genres.split(",")),
            country=country,
            rating=round(rng.triangular(5.2, 8.9, 7.4), 1),
            votes=int(rng.lognormvariate(7, 1)),
            popularity=round(rng.uniform(30, 160) / (1 + max(0, 2025 - int(year))) ** 0.9, 2),
            runtime=rng.randint(86, 148) if movie else rng.choice((24, 44, 52, 58)),
            seasons=() if movie else tuple(map(int, seasons.split(","))),
            series_type=form if form in ("daily", "anime") else "standard",
        )


WORKS = (ALIEN, *_invented())
MOVIES = tuple(work for work in WORKS if work.kind is Kind.MOVIE)
SERIES = tuple(work for work in WORKS if work.kind is Kind.SERIES)


def work(title: str, year: int | None = None) -> LabWork:
    """The work of that English title; the year tells a remake from its original."""
    (found,) = (each for each in WORKS if each.title == title and year in (None, each.year))
    return found
