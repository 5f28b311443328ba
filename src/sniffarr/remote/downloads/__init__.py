"""Download clients, which are observed and never driven."""

from dataclasses import dataclass

from sniffarr.errors import UnavailableError


@dataclass(frozen=True, slots=True)
class ClientStatus:
    """Rates are bytes a second. `active` counts downloads under way, `queued` those waiting for a slot."""

    paused: bool
    active: int
    queued: int
    download_rate_bps: int
    upload_rate_bps: int
    version: str


async def observe(kind: str, base_url: str, username: str, secret: str) -> ClientStatus:
    """Ask a qbittorrent, transmission, deluge, rtorrent, sabnzbd or nzbget. Raises RemoteError."""
    raise UnavailableError(f"{kind} cannot be observed")
