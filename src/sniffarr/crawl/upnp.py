"""`-upnp`: have the router forward our ports."""

import asyncio

import libtorrent as lt
import structlog

from sniffarr.crawl.session import Session

log = structlog.get_logger()

_BURST = 0.5
_LIBTORRENTS_OWN = (0, 1)
"""Its first two mappings are of its own port, even when that takes no peers."""


class Forwarding:
    """libtorrent finds the routers, renews the mappings, and removes them when it stops."""

    def __init__(self, session: Session, dht_port: int) -> None:
        self._session, self._dht_port = session, dht_port
        self._sockets: set[tuple[str, int]] = set()
        self._changed = asyncio.Event()
        session.on(lt.listen_succeeded_alert, self._listening)
        session.on(lt.portmap_alert, self._forwarded)
        session.on(lt.portmap_error_alert, self._refused)

    async def run(self) -> None:
        """A mapping belongs to one local address, so a new address needs them all again."""
        before: set[tuple[str, int]] = set()
        while True:
            # Whenever the machine's addresses change, libtorrent lists its sockets in a burst of alerts.
            await self._changed.wait()
            await asyncio.sleep(_BURST)
            self._changed.clear()
            if self._sockets - before:
                self._forward()
            before, self._sockets = self._sockets, set()

    def _listening(self, alert: lt.listen_succeeded_alert) -> None:
        self._sockets.add((alert.address, alert.port))
        self._changed.set()

    def _forward(self) -> None:
        libtorrent = self._session.libtorrent
        libtorrent.apply_settings({"enable_upnp": False})
        libtorrent.apply_settings({"enable_upnp": True})
        for protocol in (lt.portmap_protocol.udp, lt.portmap_protocol.tcp):
            libtorrent.add_port_mapping(protocol, self._dht_port, self._dht_port)

    def _forwarded(self, alert: lt.portmap_alert) -> None:
        if self._wanted(alert.mapping):
            log.info("port forwarded", port=alert.external_port, protocol=str(alert.map_protocol))
        else:
            self._session.libtorrent.delete_port_mapping(alert.mapping)

    def _refused(self, alert: lt.portmap_error_alert) -> None:
        if self._wanted(alert.mapping):
            log.warning("port not forwarded", error=alert.error.message())

    def _wanted(self, mapping: int) -> bool:
        return bool(self._session.peer_port) or mapping not in _LIBTORRENTS_OWN
