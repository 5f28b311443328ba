"""Our sketches beside those of the postgresql-hll extension."""

import random

import psycopg
import pytest

from sniffarr.sketch import Batch, Sketch
from tests.support import missing

SIZES = [0, 1, 2, 7, 8, 80, 81, 300, 415, 430, 2000, 2700, 50_000]


@pytest.fixture(scope="module")
def ask(postgres):
    url = postgres.create()
    with psycopg.connect(url, autocommit=True) as db:
        if not db.execute("SELECT FROM pg_available_extensions WHERE name = 'hll'").fetchall():
            missing("postgresql-hll is not installed")
        db.execute("CREATE EXTENSION hll")
        yield lambda query, *values: db.execute(query, values).fetchone()
    postgres.drop(url)


def hashes(size):
    rng = random.Random(size)
    corners = [0, 5, 1 << 63 | 9, 2**64 - 1] if size > 80 else []
    return corners + [rng.getrandbits(64) for _ in range(size - len(corners))]


def theirs(ask, hashed, explicit):
    return ask(
        "SELECT hll_send(sketch), hll_cardinality(sketch) FROM ("
        " SELECT coalesce(hll_add_agg(h::hll_hashval, 10, 5, %s, 1), hll_empty(10, 5, %s, 1)) AS sketch"
        " FROM unnest(%s::bigint[]) AS h) AS made",
        explicit,
        explicit,
        [h - (h >> 63 << 64) for h in hashed],
    )


@pytest.mark.parametrize("size", SIZES)
def test_the_same_hashes_give_the_same_bytes_and_estimate(ask, size):
    data, estimate = theirs(ask, hashes(size), explicit=0)
    assert bytes(Sketch(hashes(size))) == data
    assert Batch.decode([data]).estimates()[0] == pytest.approx(estimate, rel=1e-12)


@pytest.mark.parametrize("size", SIZES)
def test_we_read_what_it_writes_by_default(ask, size):
    data, _ = theirs(ask, hashes(size), explicit=-1)
    assert bytes(Sketch.from_bytes(data)) == bytes(Sketch(hashes(size)))


@pytest.mark.parametrize("sizes", [(1, 2, 7), (300, 81, 0), (8, 2700, 50_000)])
def test_it_reads_and_unites_ours_as_we_do(ask, sizes):
    ours = [bytes(Sketch(hashes(size))) for size in sizes]
    batch = Batch.decode(ours)
    united = batch.union(0 * batch.sizes, 1)
    data, estimate = ask(
        "SELECT hll_send(hll_union_agg(s::hll)), hll_cardinality(hll_union_agg(s::hll))"
        " FROM unnest(%s::bytea[]) AS s",
        ours,
    )
    assert united.encode() == [data]
    assert united.estimates()[0] == pytest.approx(estimate, rel=1e-12)
