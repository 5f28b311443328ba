"""Asks an OpenID Connect provider which locale a person prefers."""

import hashlib
from dataclasses import replace

import httpx2
from pydantic import BaseModel

from sniffarr.remote.faults import RemoteError, Standing
from sniffarr.remote.http import Service
from sniffarr.values import MIB, MINUTE, Clock

KEPT_FOR = 10 * MINUTE
_MAX_TOKENS = 1024


class _Discovery(BaseModel):
    userinfo_endpoint: str


class _Userinfo(BaseModel):
    locale: str | None = None


class Locales:
    """A page waits for the answer, so the provider gets little time and is left alone while it fails."""

    def __init__(self, issuer: str, client: httpx2.AsyncClient, clock: Clock) -> None:
        self._issuer = Service("The OpenID Connect provider", issuer, client, timeout=2, max_bytes=MIB)
        self._standing = Standing(self._issuer.name, clock, longest=MINUTE)
        self._clock = clock
        self._userinfo: httpx2.URL | None = None
        self._known: dict[bytes, tuple[float, str | None]] = {}

    async def of(self, access_token: str) -> str | None:
        """The `locale` claim, or None when there is none to be had."""
        if not (access_token.isascii() and access_token.isprintable()):
            return None
        key, now = hashlib.sha256(access_token.encode()).digest(), self._clock()
        until, locale = self._known.get(key, (now, None))
        if now < until:
            return locale
        try:
            with self._standing.attempt():
                locale = await self._ask(access_token)
        except RemoteError:
            return None
        self._known.pop(key, None)
        self._known[key] = (now + KEPT_FOR, locale)
        if len(self._known) > _MAX_TOKENS:
            del self._known[next(iter(self._known))]
        return locale

    async def _ask(self, access_token: str) -> str | None:
        if self._userinfo is None:
            found = await self._issuer.get("/.well-known/openid-configuration", _Discovery)
            self._userinfo = httpx2.URL(found.userinfo_endpoint)
        url = self._userinfo
        userinfo = replace(
            self._issuer,
            base_url=f"{url.scheme}://{url.netloc.decode()}",
            headers={"Authorization": f"Bearer {access_token}"},
            params=dict(url.params),
        )
        try:
            return (await userinfo.get(url.path, _Userinfo)).locale
        except RemoteError as error:
            if error.status in (400, 401, 403):
                return None  # this person's token is at fault, not the provider
            raise
