"""Addresses in the compact form of the wire, and which of them we talk to."""

from ipaddress import IPv4Network
from socket import inet_aton, inet_ntoa

Peer = tuple[str, int]
Endpoint = bytes
"""An IPv4 address and a port, in 6 bytes."""
Contact = bytes
"""A node's ID and its endpoint, in 26 bytes."""

ENDPOINT_BYTES = 6
CONTACT_BYTES = 26

_PRIVATE = ("10.0.0.0/8", "100.64.0.0/10", "127.0.0.0/8", "172.16.0.0/12", "192.168.0.0/16")
# Never a node, even on a LAN. Link-local is where clouds keep their metadata services.
_RESERVED = ("0.0.0.0/8", "169.254.0.0/16", "198.18.0.0/15", "224.0.0.0/3")
_RESERVED_BLOCKS = ("192.0.0.0/24", "192.0.2.0/24", "192.88.99.0/24", "198.51.100.0/24", "203.0.113.0/24")

NOT_PUBLIC = tuple(map(IPv4Network, _PRIVATE + _RESERVED + _RESERVED_BLOCKS))
"""What is never contacted without `lan`."""


def pack(peer: Peer) -> Endpoint:
    return inet_aton(peer[0]) + peer[1].to_bytes(2)


def unpack(endpoint: Endpoint) -> Peer:
    return inet_ntoa(endpoint[:4]), endpoint[4] << 8 | endpoint[5]


def split(packed: bytes, size: int) -> list[bytes]:
    return [packed[start : start + size] for start in range(0, len(packed), size)]


def _prefixes(networks: tuple[str, ...], length: int) -> frozenset[bytes]:
    return frozenset(
        subnet.network_address.packed[: length // 8]
        for network in networks
        for subnet in IPv4Network(network).subnets(new_prefix=length)
    )


_NEVER_16, _NEVER_24 = _prefixes(_RESERVED, 16), _prefixes(_RESERVED_BLOCKS, 24)
_NOT_GLOBAL_16 = _NEVER_16 | _prefixes(_PRIVATE, 16)


class Scope:
    """Whom we talk to, and who counts as one party.

    On the internet an IP address is one node and a /24 one owner. A LAN is a single /24, and its
    machines may run several nodes each.
    """

    def __init__(self, lan: bool) -> None:
        self.lan = lan
        self._refused = _NEVER_16 if lan else _NOT_GLOBAL_16
        self.host = slice(ENDPOINT_BYTES if lan else 4)
        """The part of an endpoint that tells one node from another."""
        self.block = slice(ENDPOINT_BYTES if lan else 3)
        """The part that tells one owner from another."""

    def allows(self, endpoint: Endpoint) -> bool:
        return endpoint[:2] not in self._refused and endpoint[:3] not in _NEVER_24 and endpoint[4:] != b"\0\0"
