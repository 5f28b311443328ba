"""The nodes that answered lately, sorted by ID so that a lookup starts next to its target."""

import math
from collections import Counter, OrderedDict
from collections.abc import Iterator
from itertools import chain, islice

from sortedcontainers import SortedList

from sniffarr.dht.addresses import Contact, Scope
from sniffarr.dht.bounded import Recent
from sniffarr.dht.identity import ID_BYTES
from sniffarr.dht.reputation import Reputation
from sniffarr.values import MINUTE

CONTACTS = 200_000
SHUNNED = 100_000
PER_BLOCK = 4


class Contacts:
    def __init__(self, own_id: bytes, scope: Scope, bound: int = CONTACTS) -> None:
        self.scope = scope
        self.reputation = Reputation()
        self._own_id, self._bound = own_id, bound
        self._sorted: SortedList[Contact] = SortedList()
        self._by_host: OrderedDict[bytes, Contact] = OrderedDict()  # the longest silent first
        self._per_block: Counter[bytes] = Counter()
        self._doubted: set[Contact] = set()
        self._shunned: Recent[bytes, float] = Recent(SHUNNED)
        # A LAN has few nodes, and one that is silent is usually just starting.
        self._shun_for = 5 if scope.lan else 15 * MINUTE

    def __len__(self) -> int:
        return len(self._by_host)

    def __contains__(self, contact: Contact) -> bool:
        return self._by_host.get(contact[ID_BYTES:][self.scope.host]) == contact

    def around(self, target: bytes, each_side: int) -> list[Contact]:
        """The neighbours of `target` in ID order, among which are the closest to it."""
        middle = self._sorted.bisect_left(target)
        return self._sorted[max(0, middle - each_side) : middle + each_side]

    def starting_at(self, target: bytes, count: int) -> Iterator[Contact]:
        return islice(chain(self._sorted.irange(target), self._sorted), min(count, len(self)))

    def worth_asking(self, contact: Contact, now: float) -> bool:
        endpoint, scope = contact[ID_BYTES:], self.scope
        return (
            self._shunned.get(endpoint, -math.inf) <= now
            and self._by_host.get(endpoint[scope.host], contact) == contact
            and scope.allows(endpoint)
            and not self.reputation.ignores(endpoint[scope.block], now)
            and not contact.startswith(self._own_id)
        )

    def answered(self, contact: Contact, now: float) -> bool:
        """Take a node in. False if it cannot be trusted: it changed its ID, or has ours."""
        endpoint = contact[ID_BYTES:]
        host, block = endpoint[self.scope.host], endpoint[self.scope.block]
        known = self._by_host.get(host)
        if known == contact:
            self._by_host.move_to_end(host)
            self._doubted.discard(contact)
        elif known is not None:
            self._drop(known, now)
            self.reputation.changed_id(block, now)
            return False
        elif contact.startswith(self._own_id):
            return False
        elif self._per_block[block] < PER_BLOCK:
            self._by_host[host] = contact
            self._sorted.add(contact)
            self._per_block[block] += 1
            if len(self._by_host) > self._bound:
                self._remove(next(iter(self._by_host.values())))
        return True

    def silent(self, contact: Contact, now: float) -> None:
        """Leave a node alone for a while. One that has answered before is forgiven one lost packet."""
        if contact not in self:
            self._shunned.put(contact[ID_BYTES:], now + self._shun_for)
        elif contact in self._doubted:
            self._drop(contact, now)
        else:
            self._doubted.add(contact)

    def _drop(self, contact: Contact, now: float) -> None:
        self._remove(contact)
        self._shunned.put(contact[ID_BYTES:], now + self._shun_for)

    def _remove(self, contact: Contact) -> None:
        endpoint = contact[ID_BYTES:]
        del self._by_host[endpoint[self.scope.host]]
        self._sorted.remove(contact)
        self._doubted.discard(contact)
        block = endpoint[self.scope.block]
        self._per_block[block] -= 1
        if not self._per_block[block]:
            del self._per_block[block]
