"""Tables come back from their bytes as they were."""

import json

import numpy as np
import pytest

from rankedcucb.campaign.storage.packing import CHUNK, pack, unpack


@pytest.mark.parametrize("rows", [0, 1, CHUNK, 2 * CHUNK + 3])
def test_nothing_is_lost_although_only_the_last_row_is_odd(rows):
    rng = np.random.default_rng(0)
    names = ("tenths", "finer", "wider", "missing", "any")
    table = np.zeros(rows, [("whole", "<i4"), *((name, "<f8") for name in names), ("text", "O")])
    table["whole"] = rng.integers(-(2**31), 2**31, rows)
    for name in names:
        table[name] = rng.normal(size=rows).round(1)
    table["text"] = rng.choice(["", "Río"], rows).tolist()
    for name, odd in zip(names[1:], (0.000001, -9e11, np.nan, np.pi), strict=True):
        table[name][-1:] = odd
    back = unpack(pack(table))
    for name in table.dtype.names:
        np.testing.assert_array_equal(back[name], table[name])


def test_rows_that_were_stored_as_they_stand_in_memory_are_read():
    table = np.array([(1, 2.5)], [("location", "<i4"), ("effort", "<f8")])
    stored = json.dumps({"dtype": table.dtype.descr}).encode() + b"\n" + table.tobytes()
    assert unpack(stored).tolist() == [(1, 2.5)]
