import numpy as np
import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st

from gistkit.modeling.padding import pad, pad_columns


@pytest.mark.parametrize("kind", [list, np.array, torch.tensor])
def test_rows_are_padded_on_the_right(kind):
    table, mask = pad([kind([[1, 2], [3, 4]]), kind([[5]])], -1)
    assert table.tolist() == [[[1, 2], [3, 4]], [[5, -1], [-1, -1]]]
    assert torch.equal(mask, table > 0)


@pytest.mark.parametrize(("filler", "dtype"), [(0, torch.long), (0.0, torch.float32), (False, torch.bool)])
def test_the_filler_gives_the_type(filler, dtype):
    assert pad([[1], []], filler)[0].dtype == dtype


def test_empty_rows_keep_one_column_of_padding():
    assert pad([[], []], 7)[0].tolist() == [[7], [7]]


@settings(derandomize=True, deadline=None, max_examples=50)
@given(st.lists(st.lists(st.lists(st.integers(0, 9), max_size=4), min_size=1, max_size=4), min_size=1))
def test_every_value_keeps_its_place(tables):
    padded, mask = pad(tables, -1)
    assert torch.equal(mask, padded >= 0)
    for table, found in zip(tables, padded.tolist(), strict=True):
        rows = [[value for value in row if value >= 0] for row in found]
        assert rows == table + [[]] * (len(rows) - len(table))


def test_only_columns_that_every_row_has_are_collated():
    rows = [{"ids": [4, 5], "labels": [1], "other": [2]}, {"ids": [6], "labels": None, "other": [2]}]
    batch = pad_columns(rows, {"ids": 0, "labels": -100}, {"ids": "mask"})
    assert {name: rows.tolist() for name, rows in batch.items()} == {
        "ids": [[4, 5], [6, 0]],
        "mask": [[1, 1], [1, 0]],
    }
    with pytest.raises(ValueError, match="batch is empty"):
        pad_columns([], {"ids": 0}, {})
