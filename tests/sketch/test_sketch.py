import random
import tracemalloc

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sniffarr.sketch import Batch, MalformedSketchError, Sketch, count, hash_peer


def hashes(n, seed=0):
    rng = random.Random(seed)
    return [rng.getrandbits(64) for _ in range(n)]


def test_a_peer_is_hashed_with_siphash_2_4():
    # The reference vector for a six-byte message.
    assert hash_peer(bytes(range(16)), bytes(range(6))) == 0xCBC9466E58FEE3CE


def test_three_hashes_make_the_documented_bytes():
    sketch = bytes(Sketch([0x401, 0x2005, 0x80000000000003FF]))
    assert sketch.hex() == "138a4000420293fff8"
    assert Batch.decode([sketch]).estimates()[0] == pytest.approx(3.0044, abs=1e-4)


def test_a_peer_seen_twice_counts_once():
    assert bytes(Sketch(hashes(20) * 2)) == bytes(Sketch(hashes(20)))


@pytest.mark.parametrize(("registers", "layout"), [(0, 0x11), (1, 0x13), (341, 0x13), (342, 0x14)])
def test_a_sketch_is_sparse_up_to_341_registers(registers, layout):
    assert bytes(Sketch(1 << 10 | index for index in range(registers)))[0] == layout


def test_whole_hashes_that_arrive_are_folded_into_registers():
    explicit = b"\x12\x8a\x7f" + b"".join(hashed.to_bytes(8) for hashed in hashes(5))
    assert bytes(Sketch.from_bytes(explicit)) == bytes(Sketch(hashes(5)))


@pytest.mark.parametrize(
    "data",
    [
        "",
        "138a",
        "138b400042",  # log2m 11
        "13aa400042",  # regwidth 6
        "238a400042",  # version 2
        "108a40",
        "118a4000",
        "138a4000",
        "138a40004200",
        "138a40" + "21" * 1922,
        "128a40" + "00" * 7,
        "128a40" + "00" * 8 * 1025,
        "148a40" + "00" * 639,
        "148a40" + "00" * 641,
    ],
    ids=lambda data: f"{data[:6]}-{len(data) // 2}",
)
def test_other_parameters_and_wrong_lengths_are_refused(data):
    with pytest.raises(MalformedSketchError):
        Sketch.from_bytes(bytes.fromhex(data))


@settings(derandomize=True, deadline=None)
@given(st.sampled_from([b"\x12\x8a\x40", b"\x13\x8a\x40"]), st.binary(max_size=64))
def test_whatever_is_accepted_is_written_back_in_one_canonical_form(header, body):
    try:
        canonical = bytes(Sketch.from_bytes(header + body))
    except MalformedSketchError:
        return
    assert Batch.decode([canonical]).union(np.array([0]), 1).encode() == [canonical]


def test_a_batch_unites_each_group_as_adding_all_its_hashes_would():
    parts = [hashes(n, seed=n % 5) for n in (0, 1, 8, 9, 700, 40, 5000, 3, 400, 430)]
    groups = [0, 2, 2, -1, 3, 3, 4, 4, 5, -1]
    united = Batch.decode([bytes(Sketch(part)) for part in parts]).union(np.array(groups), 7)
    assert united.encode() == [
        bytes(Sketch(h for part, g in zip(parts, groups, strict=True) if g == group for h in part))
        for group in range(7)
    ]


def test_a_batch_may_have_more_groups_than_narrow_keys_hold():
    counts = Batch.decode([bytes(Sketch(hashes(3)))] * 2).union(np.array([1, 199_999]), 200_000).counts()
    assert {at: counts[at] for at in np.flatnonzero(counts)} == {1: 3, 199_999: 3}


def test_updating_a_sketch_is_a_union():
    sketch = Sketch(hashes(600, seed=1))
    sketch.update(Sketch.from_bytes(bytes(Sketch(hashes(600, seed=2)))))
    assert bytes(sketch) == bytes(Sketch(hashes(600, seed=1) + hashes(600, seed=2)))


def test_no_sketches_are_no_peers():
    assert count([]) == 0


def test_a_forged_sketch_still_counts_to_a_number_that_can_be_stored():
    assert count([b"\x14\x8a\x40" + b"\xff" * 640]) == 2**31 - 1


def test_a_waiting_sketch_of_a_small_swarm_takes_under_200_bytes():
    swarm = hashes(10)
    tracemalloc.start()
    waiting = [Sketch(swarm) for _ in range(1000)]
    used, _ = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert used / len(waiting) < 200
