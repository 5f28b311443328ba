"""The routing table of BEP 5, which we answer other nodes from."""

from collections import defaultdict

from sniffarr.dht.addresses import Contact, Scope
from sniffarr.dht.identity import ID_BYTES
from sniffarr.values import MINUTE

K = 8
GOOD_FOR = 15 * MINUTE


class RoutingTable:
    """A bucket for each length of the distance to us. Each maps its nodes to when they last answered."""

    def __init__(self, own_id: bytes, scope: Scope) -> None:
        self._own = int.from_bytes(own_id)
        self._scope = scope
        self._buckets: defaultdict[int, dict[Contact, float]] = defaultdict(dict)  # the stalest first
        self._by_host: dict[bytes, Contact] = {}

    def __len__(self) -> int:
        return len(self._by_host)

    def wants(self, contact: Contact, now: float) -> bool:
        """Whether a newcomer would be taken in, if it answered."""
        return self._has_room(self._bucket(contact), contact, now)

    def answered(self, contact: Contact, now: float) -> None:
        bucket, host = self._bucket(contact), contact[ID_BYTES:][self._scope.host]
        if contact in bucket:
            del bucket[contact]
        elif host in self._by_host:  # under another ID or port
            self.forget(self._by_host[host])
            return
        elif not self._has_room(bucket, contact, now):
            return
        elif len(bucket) == K:
            self.forget(next(iter(bucket)))
        bucket[contact] = now
        self._by_host[host] = contact

    def forget(self, contact: Contact) -> None:
        if self._bucket(contact).pop(contact, None) is not None:
            del self._by_host[contact[ID_BYTES:][self._scope.host]]

    def closest(self, target: bytes, now: float) -> list[Contact]:
        """The K good nodes closest to `target`."""
        good_since = now - GOOD_FOR
        # Whatever is in the target's own bucket is closer to it than anything outside.
        good = [contact for contact, at in self._bucket(target).items() if at > good_since]
        if len(good) < K:
            good = [c for bucket in self._buckets.values() for c, at in bucket.items() if at > good_since]
        origin = int.from_bytes(target)
        return sorted(good, key=lambda contact: int.from_bytes(contact[:ID_BYTES]) ^ origin)[:K]

    def unheard_since(self, moment: float) -> list[Contact]:
        return [c for bucket in self._buckets.values() for c, at in bucket.items() if at < moment]

    def _bucket(self, contact: Contact) -> dict[Contact, float]:
        return self._buckets[(int.from_bytes(contact[:ID_BYTES]) ^ self._own).bit_length()]

    def _has_room(self, bucket: dict[Contact, float], contact: Contact, now: float) -> bool:
        if len(bucket) == K and next(iter(bucket.values())) > now - GOOD_FOR:
            return False
        endpoint, block = contact[ID_BYTES:], self._scope.block
        return endpoint[self._scope.host] not in self._by_host and all(
            other[ID_BYTES:][block] != endpoint[block] for other in bucket
        )
