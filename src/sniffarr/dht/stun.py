"""A STUN binding request (RFC 8489), which tells a node its public address."""

import struct
from ipaddress import IPv4Address
from random import Random

from aioice.stun import Class, Message, Method, parse_message

PATIENCE = 5.0
RESEND = 1.0


class Request:
    def __init__(self, rng: Random) -> None:
        self._transaction = rng.randbytes(12)
        self.datagram = bytes(Message(Method.BINDING, Class.REQUEST, self._transaction))

    def public_address(self, datagram: bytes) -> bytes | None:
        """The packed IPv4 address in `datagram`, if that is the answer to this request."""
        try:
            answer = parse_message(datagram)
            if answer.transaction_id != self._transaction or answer.message_class != Class.RESPONSE:
                return None
            host, _ = answer.attributes.get("XOR-MAPPED-ADDRESS") or answer.attributes["MAPPED-ADDRESS"]
            return IPv4Address(host).packed
        except (ValueError, KeyError, IndexError, struct.error):
            return None
