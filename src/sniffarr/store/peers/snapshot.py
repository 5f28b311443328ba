"""What a recount reads. Rows come by the million, so they go straight into arrays."""

from collections.abc import Iterator, Sequence
from itertools import chain
from typing import Any, NamedTuple

import numpy as np
import sqlalchemy as sa

from sniffarr.sketch import Batch, Ints
from sniffarr.store.peers.voices import voice_bits
from sniffarr.store.sql import slices
from sniffarr.store.tables.peers import peer_sketch, sketch_change, work_peers, work_sketch
from sniffarr.store.tables.releases import activity, audio, release
from sniffarr.store.tables.works import work

_ROWS_AT_ONCE = 10_000
_IDS_AT_ONCE = 5_000


class Members(NamedTuple):
    """Releases, by ascending id."""

    ids: Ints
    works: Ints
    """0 for none."""
    voices: Ints
    """A bit for each voicing that admits the release."""

    def take(self, rows: Any) -> "Members":
        return Members(self.ids[rows], self.works[rows], self.voices[rows])


class Sketches(NamedTuple):
    owners: Ints
    """The release, or the work."""
    places: Ints
    """The start, or the slot."""
    batch: Batch


class Rosters(NamedTuple):
    """Works with releases, by ascending id."""

    works: Ints
    releases: Ints
    checksums: Ints


def _chunks(db: sa.Connection, query: sa.Select[*tuple[Any, ...]]) -> Iterator[Sequence[Sequence[Any]]]:
    # The driver's own tuples: wrapping each in a Row would double the cost.
    with db.execute(query) as result:
        while rows := result.cursor.fetchmany(_ROWS_AT_ONCE):
            yield rows


def _columns(db: sa.Connection, *queries: sa.Select[*tuple[Any, ...]], width: int) -> Ints:
    """The integer columns of the queries' rows, sorted by the first."""
    parts = [np.fromiter(chain.from_iterable(rows), np.int64) for q in queries for rows in _chunks(db, q)]
    table = np.concatenate([np.empty(0, np.int64), *parts]).reshape(-1, width)
    return np.ascontiguousarray(table[np.argsort(table[:, 0], kind="stable")].T)


def _among(
    query: sa.Select[*tuple[Any, ...]], column: sa.Column[int], ids: Ints | None
) -> list[sa.Select[*tuple[Any, ...]]]:
    if ids is None:
        return [query]
    return [query.where(column.in_(part)) for part in slices(ids.tolist(), _IDS_AT_ONCE)]


def load_members(db: sa.Connection, languages: Sequence[str], ids: Ints | None) -> Members:
    """These releases, or all."""
    filed = sa.select(release.c.id, sa.func.coalesce(release.c.work_id, 0))
    found, works = _columns(db, *_among(filed, release.c.id, ids), width=2)
    voices = np.ones_like(found)
    if languages:
        heard = sa.select(audio.c.release_id, bits := voice_bits(languages)).where(bits > 0)
        voiced, theirs = _columns(db, *_among(heard, audio.c.release_id, ids), width=2)
        np.bitwise_or.at(voices, np.searchsorted(found, voiced), theirs)
    return Members(found, works, voices)


def releases_of(db: sa.Connection, works: Ints) -> Ints:
    ids: Ints = _columns(db, *_among(sa.select(release.c.id), release.c.work_id, works), width=1)[0]
    return ids


def load_rosters(db: sa.Connection, languages: Sequence[str]) -> Rosters:
    def total(term: sa.ColumnElement[int]) -> sa.ColumnElement[int]:
        return sa.cast(sa.func.sum(term), sa.BigInteger)

    by_work = sa.select(release.c.work_id).where(release.c.work_id.is_not(None)).group_by(release.c.work_id)
    works, releases, checksums = _columns(
        db, by_work.add_columns(sa.func.count(), total(release.c.id)), width=3
    )
    if languages:
        heard = by_work.join(audio).add_columns(total(release.c.id * voice_bits(languages)))
        voiced, sums = _columns(db, heard, width=2)
        checksums[np.searchsorted(works, voiced)] += sums
    return Rosters(works, releases, checksums)


def load_kinds(db: sa.Connection, works: Ints) -> Ints:
    ids, kinds = _columns(db, sa.select(work.c["id", "kind"]), width=2)
    theirs: Ints = kinds[np.searchsorted(ids, works)]
    return theirs


def load_stored_peers(db: sa.Connection, ids: Ints | None, counted_since: int) -> Ints:
    """By ascending id, two rows: each release's peers, and whether a lookup has counted them lately."""
    lately = sa.case((activity.c.counted_at >= counted_since, 1), else_=0)
    query = sa.select(activity.c.release_id, activity.c.peers, lately)
    return _columns(db, *_among(query, activity.c.release_id, ids), width=3)[1:]


def load_counts(db: sa.Connection) -> tuple[Rosters, Ints]:
    """What the last recount stored; the counts of all works are end to end."""
    stored = sa.select(work_peers).order_by(work_peers.c.work_id)
    rows = [row for chunk in _chunks(db, stored) for row in chunk]
    rosters = Rosters(*np.array([row[:3] for row in rows], np.int64).reshape(-1, 3).T)
    return rosters, np.frombuffer(b"".join([row[3] for row in rows]), "<i4").astype(np.int64)


def last_change(db: sa.Connection) -> int:
    return db.scalar(sa.select(sa.func.max(sketch_change.c.id))) or 0


def load_changes(db: sa.Connection, after: int) -> Ints:
    """Two rows: the releases and the starts of the sketches that changed past a cursor."""
    return _columns(
        db, sa.select(sketch_change.c["release_id", "start"]).where(sketch_change.c.id > after), width=2
    )


def summed_up_works(db: sa.Connection) -> Ints:
    """The works whose unions are stored."""
    works: Ints = _columns(db, sa.select(work_sketch.c.work_id).distinct(), width=1)[0]
    return works


def _sketches(db: sa.Connection, *queries: sa.Select[*tuple[Any, ...]]) -> Iterator[Sketches]:
    for query in queries:
        for rows in _chunks(db, query):
            owners, places, sketches = zip(*rows, strict=True)
            yield Sketches(np.array(owners), np.array(places), Batch.decode(sketches))


def sketches_of(db: sa.Connection, ids: Ints, after: int) -> Iterator[Sketches]:
    query = sa.select(peer_sketch).where(peer_sketch.c.start > after)
    return _sketches(db, *_among(query, peer_sketch.c.release_id, ids))


def changed_sketches(db: sa.Connection) -> Iterator[Sketches]:
    changed = sa.select(sketch_change.c["release_id", "start"]).distinct().subquery()
    same = (peer_sketch.c.release_id == changed.c.release_id) & (peer_sketch.c.start == changed.c.start)
    return _sketches(db, sa.select(peer_sketch).join_from(changed, peer_sketch, same))


def unions_of(db: sa.Connection, works: Ints) -> Iterator[Sketches]:
    return _sketches(db, *_among(sa.select(work_sketch), work_sketch.c.work_id, works))
