"""`-ui` in a process of its own, in front of an API that comes and goes."""

from contextlib import AsyncExitStack

import httpx2
import pytest
from starlette.applications import Starlette
from starlette.responses import JSONResponse
from starlette.routing import Route

from sniffarr.remote.oidc import KEPT_FOR, Locales
from sniffarr.serving import serving
from sniffarr.values import MINUTE
from tests.support import free_port
from tests.support.api import api
from tests.support.command import Sniffarr
from tests.ui.reader import Page


class Provider:
    """An OpenID Connect provider that knows one access token."""

    def __init__(self):
        self.asked, self.down = 0, False
        self.app = Starlette(
            routes=[Route("/.well-known/openid-configuration", self._discovery), Route("/me", self._userinfo)]
        )

    async def _discovery(self, request):
        return JSONResponse({"userinfo_endpoint": f"{request.base_url}me"})

    async def _userinfo(self, request):
        self.asked += 1
        if self.down:
            return JSONResponse({}, 503)
        known = request.headers["authorization"] == "Bearer good"
        return JSONResponse({"locale": "ru-RU"}) if known else JSONResponse({}, 401)


@pytest.fixture
async def provider():
    provider = Provider()
    async with serving(provider.app) as provider.url:
        yield provider


async def test_a_locale_is_kept_for_ten_minutes_a_token(provider, clock):
    async with httpx2.AsyncClient(trust_env=False) as http:
        locales = Locales(provider.url, http, clock)
        assert [await locales.of(token) for token in ("good", "bad", "good", "bad")] == ["ru-RU", None] * 2
        assert provider.asked == 2
        clock.advance(KEPT_FOR)
        assert (await locales.of("good"), provider.asked) == ("ru-RU", 3)


async def test_a_failing_provider_is_left_alone_for_a_while(provider, clock):
    async with httpx2.AsyncClient(trust_env=False) as http:
        locales, provider.down = Locales(provider.url, http, clock), True
        assert [await locales.of("good") for _ in range(20)] == [None] * 20
        assert provider.asked < 10
        provider.down = False
        clock.advance(2 * MINUTE)
        assert await locales.of("good") == "ru-RU"


async def test_a_remote_ui_waits_for_the_api_and_outlives_its_restart(sqlite_location, provider):
    address = f"127.0.0.1:{free_port()}"
    shared = {"SNIFFARR_API_TOKEN": "between-us"}

    def running_api():
        return api(sqlite_location, SNIFFARR_ADDR=address, SNIFFARR_DB_MIN_FREE=0, **shared)

    async def get(path, headers=None):
        return Page(await http.get(path, headers=headers))

    async with AsyncExitStack() as stack:
        ui = stack.enter_context(
            Sniffarr("-ui", SNIFFARR_URL=f"http://{address}", SNIFFARR_OIDC_ISSUER=provider.url, **shared)
        )
        await ui.logged("the UI is waiting for the API")
        assert "listening" not in ui.log

        async with running_api():
            client = httpx2.AsyncClient(base_url=await ui.url("UI"), trust_env=False, timeout=60)
            http = await stack.enter_async_context(client)
            home = (await get("/")).text()
            assert "The index is empty so far" in home and "No crawler is running" in home
            assert "The index is empty so far" in (await get("/torrents")).text()
            assert f"http://{address}/torznab" in (await get("/connect")).text()

            top = await get("/top?voice=explicit")
            assert "This top is empty" in top.text()
            assert top.tree.css("[name=voice]") == []  # the API has no audio languages

            forwarded = {"X-Forwarded-Access-Token": "good"}
            assert (await get("/top", forwarded)).text("h1") == "Топ"
            assert (await get("/top", forwarded | {"Cookie": "lang=en"})).text("h1") == "Top"

        down = await get("/top")
        assert (down.status, down.text("h1")) == (503, "The API is not answering")
        assert down.response.headers["refresh"] == "5"
        polled = await get("/", {"HX-Request": "true", "HX-Target": "data"})
        assert (polled.status, polled.response.headers["hx-retarget"]) == (503, "#notices")

        async with running_api():
            assert (await get("/top")).status == 200
