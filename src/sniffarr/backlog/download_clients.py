"""The download clients that foreplay watches."""

from datetime import datetime
from enum import auto
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, Field, SecretStr, StringConstraints, computed_field, field_validator
from sqlalchemy import Connection, Row

from sniffarr.backlog.context import Context
from sniffarr.backlog.fields import (
    Address,
    Choice,
    Input,
    Name,
    OptionalId,
    Record,
    kept_secret,
    new_id,
    printable,
)
from sniffarr.backlog.foreplay import ClientStatus, Foreplay
from sniffarr.store.backlog.records import download_clients, instances


class ClientKind(Choice):
    QBITTORRENT = auto()
    TRANSMISSION = auto()
    DELUGE = auto()
    RTORRENT = auto()
    SABNZBD = auto()
    NZBGET = auto()


class ClientSource(Choice):
    MANUAL = auto()
    DISCOVERED = auto()


class DownloadClientInput(Input):
    instance_id: OptionalId = None
    """Null for every instance."""
    kind: ClientKind
    name: Name
    base_url: Address
    username: Annotated[
        str, StringConstraints(strip_whitespace=True, max_length=200), AfterValidator(printable)
    ] = ""
    secret: Annotated[SecretStr, Field(max_length=1000)] | None = None
    """A password or API key. Never returned. A change may leave it out, unless it changes the address."""
    enabled: bool = True
    max_active: int = Field(0, ge=0, le=1000)
    """Defer snatches at so many active downloads; 0 is no limit."""
    max_queued: int = Field(0, ge=0, le=1000)
    """Defer snatches at so many waiting downloads; 0 is no limit."""
    bandwidth_budget_bps: int = Field(0, ge=0, lt=1 << 53)
    """Bytes a second. The share of it in use is taken off the per-cycle counts; 0 is no budget."""

    @field_validator("secret")
    @classmethod
    def _without_line_end(cls, secret: SecretStr | None) -> SecretStr | None:
        return secret and SecretStr(printable(secret.get_secret_value().strip("\r\n")))

    def password(self) -> str:
        return self.secret.get_secret_value() if self.secret else ""


class DownloadClient(Record):
    instance_id: str | None
    kind: ClientKind
    name: str
    base_url: str
    username: str
    enabled: bool
    max_active: int
    max_queued: int
    bandwidth_budget_bps: int
    source: ClientSource
    last_check_at: datetime | None
    last_error: str | None

    @computed_field  # type: ignore[prop-decorator]
    @property
    def protocol(self) -> Literal["torrent", "usenet"]:
        return "usenet" if self.kind in (ClientKind.SABNZBD, ClientKind.NZBGET) else "torrent"


def add(db: Connection, now: int, /, client_id: str, given: DownloadClientInput, **more: Any) -> Row[Any]:
    if given.instance_id:
        instances.get(db, given.instance_id)
    return download_clients.add(
        db, client_id, now, **given.model_dump() | {"secret": given.password()} | more
    )


def _update(db: Connection, now: int, client_id: str, given: DownloadClientInput) -> Row[Any]:
    old = download_clients.get(db, client_id)
    if given.instance_id:
        instances.get(db, given.instance_id)
    # Another kind of client is asked at other paths.
    moved = (given.kind, given.base_url) != (old.kind, old.base_url)
    secret = kept_secret(given.secret, old.secret, moved, "secret")
    return download_clients.edit(db, client_id, now, **given.model_dump() | {"secret": secret})


class DownloadClients:
    def __init__(self, context: Context, foreplay: Foreplay) -> None:
        self._context = context
        self._store = context.store
        self._foreplay = foreplay

    async def all(self) -> list[DownloadClient]:
        return [DownloadClient.model_validate(row) for row in await self._store.read(download_clients.all)]

    async def get(self, client_id: str) -> DownloadClient:
        return DownloadClient.model_validate(await self._store.read(download_clients.get, client_id))

    async def create(self, given: DownloadClientInput) -> DownloadClient:
        row = await self._context.write(add, new_id(self._context.rng), given, source=ClientSource.MANUAL)
        return DownloadClient.model_validate(row)

    async def update(self, client_id: str, given: DownloadClientInput) -> DownloadClient:
        return DownloadClient.model_validate(await self._context.write(_update, client_id, given))

    async def delete(self, client_id: str) -> None:
        await self._store.write(download_clients.remove, client_id)

    async def test_address(self, given: DownloadClientInput) -> ClientStatus:
        return await self._foreplay.probe(
            given.kind, given.base_url, given.username, given.password(), given.name
        )

    async def test(self, client_id: str) -> ClientStatus:
        (status,) = await self._foreplay.check([await self._store.read(download_clients.get, client_id)])
        return status

    async def statuses(self) -> list[ClientStatus]:
        return [status for _, status in await self._foreplay.statuses()]
