"""Node IDs, and their tie to an IP address (BEP 42)."""

import google_crc32c

ID_BYTES = 20
ID_BITS = 8 * ID_BYTES
_FREE_BITS = ID_BITS - 21


def secured(node_id: bytes, ip: bytes) -> bytes:
    """`node_id` with the first 21 bits that `ip` calls for."""
    # The BEP's prose hashes 8 bytes; its test vectors, and every client, hash these 4.
    masked = int.from_bytes(ip) & 0x030F3FFF | (node_id[-1] & 7) << 29
    prefix: int = google_crc32c.value(masked.to_bytes(4)) >> 11
    return (prefix << _FREE_BITS | int.from_bytes(node_id) % (1 << _FREE_BITS)).to_bytes(ID_BYTES)
