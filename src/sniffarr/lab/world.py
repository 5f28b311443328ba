"""Everything that the demo's sniffarr takes for the outside world, on loopback."""

import asyncio
import time
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import dataclass

from sniffarr.lab import jev, tmdb
from sniffarr.lab.arr import ANY, LabArr
from sniffarr.lab.catalogue import RELEASES, UNRELEASED, WORKS, LabRelease
from sniffarr.lab.swarm import Share, Swarm, running_swarm
from sniffarr.serving import serving
from sniffarr.values import GIB, MINUTE, File

_NODES = 24

_AWAITED = UNRELEASED[0]
_PREMIERE_NAME = f"{_AWAITED.title.replace(' ', '.')}.{_AWAITED.year}.1080p.BluRay.x264-LUMEN"
PREMIERE = LabRelease(_PREMIERE_NAME, (File(f"{_PREMIERE_NAME}.mkv", 8 * GIB),), 12, _AWAITED.kind, _AWAITED)
"""A movie that Radarr wants, and that nobody shares at first."""


@dataclass(frozen=True)
class World:
    swarm: Swarm
    radarr: LabArr
    sonarr: LabArr
    variables: dict[str, str]
    """The settings that point sniffarr at the stand-ins."""

    async def premiere(self) -> None:
        await self.swarm.share([Share(PREMIERE.torrent, PREMIERE.peers)])

    async def pass_time(self) -> None:
        """Let the apps finish downloads and send their webhooks, until cancelled."""
        while True:
            await self.radarr.advance()
            await self.sonarr.advance()
            await asyncio.sleep(1)


@asynccontextmanager
async def running_world() -> AsyncIterator[World]:
    async with AsyncExitStack() as stack:
        swarm = await stack.enter_async_context(running_swarm(_NODES, announce_every=10 * MINUTE))
        await swarm.share(Share(release.torrent, release.peers) for release in RELEASES)
        tmdb_url = await stack.enter_async_context(serving(tmdb.TmdbStandIn()))
        variables = {
            "TMDB_API_KEY": tmdb.KEY,
            "SNIFFARR_TMDB_URL": tmdb_url,
            "SNIFFARR_TMDB_IMAGE_URL": tmdb_url,
            "TYPESAFE_API_KEY": jev.KEY,
            "TYPESAFE_BASE_URL": await stack.enter_async_context(serving(jev.JevStandIn())),
        }
        radarr, sonarr = _radarr(tmdb_url), _sonarr(tmdb_url)
        for app in (radarr, sonarr):
            app.download_seconds = 10 * MINUTE
            variables[f"SNIFFARR_{app.kind.upper()}_URL"] = await stack.enter_async_context(serving(app.asgi))
            variables[f"SNIFFARR_{app.kind.upper()}_API_KEY"] = app.api_key
        yield World(swarm, radarr, sonarr, variables)


def _radarr(images: str) -> LabArr:
    """It has every movie but those that are not out yet, and a few of the others."""
    app = LabArr("radarr", time.time)
    unreleased = {work.tmdb_id for work in UNRELEASED}
    for number, movie in enumerate(app.add_works(WORKS, ANY, images), 1):
        if movie.entry.tmdb_id not in unreleased and number % 15:
            movie.quality = "Bluray-1080p"
    return app


def _sonarr(images: str) -> LabArr:
    """It lacks the last episodes of every fourth series."""
    app = LabArr("sonarr", time.time)
    for episode in app.add_works(WORKS, ANY, images):
        if episode.entry.id % 4 or episode not in episode.entry.items[-4:]:
            episode.quality = "Bluray-1080p"
    return app
