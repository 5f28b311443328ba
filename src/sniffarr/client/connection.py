"""The way to the API. Its users cannot tell whether that is in this process."""

from collections.abc import AsyncIterator, Mapping, Sequence
from contextlib import asynccontextmanager
from dataclasses import dataclass
from typing import Self, TypeVar

import httpx2
import pyqwest
from connectrpc.client import ConnectClient
from connectrpc.interceptor import Interceptor
from connectrpc_otel import OpenTelemetryInterceptor
from pydantic import Field, SecretStr

from sniffarr.client.interceptors import Bearer, Cancellable, InProcess
from sniffarr.settings import BaseUrl, Settings, Token

C = TypeVar("C", bound=ConnectClient)


class ConnectionSettings(Settings):
    """Between components"""

    url: BaseUrl | None = Field(
        None, description="The API's address, for components that run without `-api`. Not allowed with it."
    )
    api_token: Token | None = Field(
        None,
        description="When set, the RPCs and `/metrics` need it as a bearer token, and clients send it. "
        "A `-snatch` worker in another process cannot do without it.",
    )


@dataclass(frozen=True)
class Connection:
    url: str
    http: httpx2.AsyncClient
    """For `/api/v1`, with the API's address as its base. It adds no credentials."""
    _interceptors: Sequence[Interceptor]
    _rpc: pyqwest.Client | None = None

    @classmethod
    @asynccontextmanager
    async def remote(cls, url: str, token: SecretStr | None = None) -> AsyncIterator[Self]:
        transport = pyqwest.HTTPTransport(
            http_version=pyqwest.HTTPVersion.HTTP2,  # Fetch streams both ways
            tls_include_system_certs=True,
            use_system_dns=True,
            connect_timeout=5,
            follow_redirects=False,
            # The environment's proxy would get our token. Only a rule of our own displaces it: one for no host.
            proxy=pyqwest.Proxy("http://unused.invalid", no_proxy="*,0.0.0.0/0,::/0"),
            enable_otel=False,
        )
        async with transport, _http(url) as http:
            yield cls(url, http, [Bearer(token)] if token else [], pyqwest.Client(transport))

    @classmethod
    @asynccontextmanager
    async def local(
        cls, url: str, handlers: Mapping[str, object], interceptors: Sequence[Interceptor]
    ) -> AsyncIterator[Self]:
        """RPCs pass the server's `interceptors` to `handlers`, by service name. Plain HTTP goes to `url`."""
        async with _http(url) as http:
            yield cls(url, http, [*interceptors, InProcess(handlers)])

    def client(self, generated: type[C]) -> C:
        """`connection.client(SearchServiceClient)`. Its failures are ConnectErrors."""
        return generated(
            self.url,
            interceptors=[Cancellable(), OpenTelemetryInterceptor(client=True), *self._interceptors],
            http_client=self._rpc,
            send_compression=None,
            accept_compression=(),
        )


def _http(url: str) -> httpx2.AsyncClient:
    # A proxy in the environment is meant for the internet. Event streams hold a connection each.
    return httpx2.AsyncClient(base_url=url, trust_env=False, timeout=60, limits=httpx2.Limits())
