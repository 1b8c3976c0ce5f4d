from hypothesis import given, settings
from hypothesis import strategies as st

from gistkit.reading.grid import Cell, table_rows

SPANS = st.sampled_from([1, 1, 1, 2, 3])


@settings(derandomize=True, deadline=None, max_examples=200)
@given(st.lists(st.lists(st.tuples(st.booleans(), SPANS, SPANS, st.booleans()), max_size=4), max_size=5))
def test_no_cell_is_lost_and_each_has_one_header(layout):
    rows = [
        [Cell(f"<{'abcde'[y]}{'abcd'[x]}>" * filled, *rest) for x, (filled, *rest) in enumerate(row)]
        for y, row in enumerate(layout)
    ]
    pieces = list(table_rows(rows))
    text = " ".join(piece.text for piece in pieces)
    assert [cell.text for row in rows for cell in row if cell.text not in text] == []
    assert all(len(piece.block.columns) in (0, len(piece.block.cells)) for piece in pieces)
