"""A peer that speaks just enough of BEP 9 to misbehave, or to serve what libtorrent would not load."""

import asyncio
import struct
from contextlib import asynccontextmanager, suppress

import libtorrent as lt

from sniffarr.lab.torrents import bencode

PROTOCOL = b"\x13BitTorrent protocol"
EXTENDED = 20
BLOCK = 16384


@asynccontextmanager
async def scripted_peer(info, *, host="127.78.0.9", claims=None, stalls=False):
    """Serves `info` whatever infohash is asked for. Gives its address and the IDs of the messages it got."""
    received = []

    async def converse(reader, writer):
        def send(number, header, block=b""):
            message = bytes([EXTENDED, number]) + bencode(header) + block
            writer.write(struct.pack(">I", len(message)) + message)

        handshake = await reader.readexactly(68)
        if not handshake.startswith(PROTOCOL):
            return
        writer.write(PROTOCOL + bytes(5) + b"\x10\0\0" + handshake[28:48] + host.encode().ljust(20))
        send(0, {"m": {"ut_metadata": 1}, "metadata_size": claims or len(info)})
        while True:
            message = await reader.readexactly(int.from_bytes(await reader.readexactly(4)))
            received.extend(message[:1])
            if message[:2] == bytes([EXTENDED, 0]):
                theirs = lt.bdecode(message[2:])[b"m"][b"ut_metadata"]
            elif message[:2] == bytes([EXTENDED, 1]) and not stalls:
                piece = lt.bdecode(message[2:])[b"piece"]
                header = {"msg_type": 1, "piece": piece, "total_size": claims or len(info)}
                send(theirs, header, info[piece * BLOCK :][:BLOCK])

    async def serve(reader, writer):
        with suppress(asyncio.CancelledError, asyncio.IncompleteReadError, ConnectionError):
            await converse(reader, writer)
        writer.close()

    server = await asyncio.start_server(serve, host, 0)
    try:
        yield server.sockets[0].getsockname(), received
    finally:
        server.close()
