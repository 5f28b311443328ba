"""The search for titles, ours and TMDB's."""

from fastapi import APIRouter
from starlette.responses import Response

from sniffarr.gen.sniffarr.v1.browse_pb import SearchTitlesRequest
from sniffarr.ui import pasted
from sniffarr.ui.filters import SEARCH_KIND, Filters
from sniffarr.ui.visit import Visitor

router = APIRouter()


@router.get("/search")
async def search(visit: Visitor) -> Response:
    filters = Filters(visit)
    query, kind = filters.text("q"), filters.choice(SEARCH_KIND)
    if infohash := pasted.infohash(query):
        return visit.redirect(f"/t/{infohash.hex()}")
    works = []
    if query:
        request = SearchTitlesRequest(query=query, kind=kind, lang=visit.words.code)
        works = (await visit.site.browse.search_titles(request)).works
    context = {"filters": filters, "query": query, "works": works}
    if visit.wants("results"):
        return visit.fragment("results", **context)
    return visit.page("search.html", **context)
