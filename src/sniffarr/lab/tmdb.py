"""A stand-in for TMDB's API and its image server."""

from collections.abc import Callable, Iterable
from typing import Any

from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Route

from sniffarr.lab.posters import poster
from sniffarr.lab.standin import StandIn
from sniffarr.lab.works import WORKS, LabWork
from sniffarr.names import index_words, words
from sniffarr.values import DAY, Kind

KEY = "0123456789abcdef0123456789abcdef"
READ_TOKEN = "eyJsYWIiOjF9.eyJzdGFuZC1pbiI6MX0.bGFi"

_PAGE = 20
_KINDS = {"movie": Kind.MOVIE, "tv": Kind.SERIES}
_REFUSALS = {
    401: (7, "Invalid API key."),
    404: (34, "No such resource."),
    422: (5, "Invalid parameters."),
    429: (25, "Too many requests."),
    503: (9, "Service offline."),
}
_RUSSIAN_GENRES = {
    "Action": "боевик",
    "Adventure": "приключения",
    "Animation": "мультфильм",
    "Comedy": "комедия",
    "Crime": "криминал",
    "Drama": "драма",
    "Documentary": "документальный",
    "Family": "семейный",
    "Fantasy": "фэнтези",
    "History": "история",
    "Horror": "ужасы",
    "Music": "музыка",
    "Mystery": "детектив",
    "Romance": "мелодрама",
    "Science Fiction": "фантастика",
    "Talk": "ток-шоу",
    "Thriller": "триллер",
    "War": "военный",
    "Western": "вестерн",
}
_GENRE_IDS = {genre: number for number, genre in enumerate(_RUSSIAN_GENRES, 1)}

_Json = dict[str, Any]


class TmdbStandIn(StandIn):
    """Takes `KEY` in the query or `READ_TOKEN` as a bearer token. `works` may be changed while it runs."""

    def __init__(self, works: Iterable[LabWork] = WORKS) -> None:
        self.works = list(works)
        super().__init__(
            [
                self._route("/3/search/{type}", self._search),
                self._route("/3/find/{id}", self._find),
                self._route("/3/{type}/{id:int}", self._page),
                Route("/t/p/{size}/{file}", self._poster),
            ]
        )

    def refusal(self, status: int) -> Response:
        code, message = _REFUSALS[status]
        return JSONResponse({"success": False, "status_code": code, "status_message": message}, status)

    def _route(self, path: str, answer: Callable[[Request, bool], _Json | None]) -> Route:
        async def endpoint(request: Request) -> Response:
            query = request.query_params
            if query.get("api_key") != KEY and request.headers.get("Authorization") != f"Bearer {READ_TOKEN}":
                return self.refusal(401)
            body = answer(request, query.get("language", "en-US").startswith("ru"))
            return self.refusal(404) if body is None else JSONResponse(body)

        return Route(path, endpoint)

    def _of_type(self, request: Request) -> Iterable[LabWork]:
        return (work for work in self.works if work.kind is _KINDS.get(request.path_params["type"]))

    def _search(self, request: Request, russian: bool) -> _Json:
        query = request.query_params
        wanted, page = set(words(query.get("query", ""))), int(query.get("page", 1))
        year = query.get("primary_release_year") or query.get("first_air_date_year")
        hits = [
            work
            for work in self._of_type(request)
            if year in (None, str(work.year))
            and wanted
            and any(wanted <= set(index_words(t)) for t in (work.title, work.russian_title, *work.aliases))
        ]
        hits.sort(key=lambda work: -work.popularity)
        return {
            "page": page,
            "results": [_row(work, russian) for work in hits[(page - 1) * _PAGE : page * _PAGE]],
            "total_pages": max(1, -(-len(hits) // _PAGE)),
            "total_results": len(hits),
        }

    def _find(self, request: Request, russian: bool) -> _Json:
        source, wanted = request.query_params.get("external_source", ""), request.path_params["id"]
        hits = [work for work in self.works if str(_external_ids(work).get(source)) == wanted]
        found: _Json = {
            f"{name}_results": [_row(work, russian) for work in hits if work.kind is kind]
            for name, kind in _KINDS.items()
        }
        # TVDB numbers series and episodes apart, so one number can name both.
        episodes = [{"id": 1, "name": "Pilot", "show_id": 1}] if source == "tvdb_id" else []
        return found | {"tv_season_results": [], "tv_episode_results": episodes, "person_results": []}

    def _page(self, request: Request, russian: bool) -> _Json | None:
        work = next(
            (each for each in self._of_type(request) if each.tmdb_id == request.path_params["id"]), None
        )
        if work is None:
            return None
        page = _row(work, russian) | _details(work, russian)
        del page["genre_ids"]
        if "external_ids" in request.query_params.get("append_to_response", "").split(","):
            page["external_ids"] = _external_ids(work)
        return page

    async def _poster(self, request: Request) -> Response:
        file = f"/{request.path_params['file']}"
        for work in self.works:
            for russian in (False, True):
                if file == _poster_path(work, russian):
                    headers = {"Cache-Control": f"max-age={DAY}"}
                    return Response(poster(work, _title(work, russian)), 200, headers, "image/svg+xml")
        return Response(status_code=404)


def _title(work: LabWork, russian: bool) -> str:
    return (work.russian_title or work.original_title) if russian else work.title


def _poster_path(work: LabWork, russian: bool) -> str:
    return work.poster_path.replace(".", "-ru.") if russian and work.russian_title else work.poster_path


def _external_ids(work: LabWork) -> _Json:
    ids: _Json = {"imdb_id": work.imdb_id or None, "wikidata_id": None}
    return ids if work.kind is Kind.MOVIE else ids | {"tvdb_id": work.tvdb_id}


def _row(work: LabWork, russian: bool) -> _Json:
    title, date = _title(work, russian), f"{work.year}-05-25" if work.year else ""
    row = {
        "id": work.tmdb_id,
        "adult": False,
        "overview": work.russian_overview if russian else work.overview,
        "poster_path": _poster_path(work, russian),
        "backdrop_path": None,
        "popularity": work.popularity,
        "vote_average": work.rating,
        "vote_count": work.votes,
        "original_language": work.language,
        "genre_ids": [_GENRE_IDS[genre] for genre in work.genres],
    }
    if work.kind is Kind.MOVIE:
        return row | {"title": title, "original_title": work.original_title, "release_date": date}
    named = {"name": title, "original_name": work.original_title, "first_air_date": date}
    return row | named | {"origin_country": [work.country]}


def _details(work: LabWork, russian: bool) -> _Json:
    genres = [{"id": _GENRE_IDS[g], "name": _RUSSIAN_GENRES[g] if russian else g} for g in work.genres]
    details = {"genres": genres, "origin_country": [work.country]}
    if work.kind is Kind.MOVIE:
        return details | {"status": "Released", "runtime": work.runtime, "imdb_id": work.imdb_id or None}
    running = work.series_type == "daily" or work.year + len(work.seasons) > 2024
    return details | {
        "status": "Returning Series" if running else "Ended",
        "number_of_seasons": len(work.seasons),
        "seasons": [
            {"season_number": n, "episode_count": count} for n, count in enumerate((1, *work.seasons))
        ],
        "episode_run_time": [],
        "last_episode_to_air": {"runtime": work.runtime or None} if work.seasons else None,
    }
