"""The needs head, its labels, and what a search pays for the needs that it breaks."""

import json

import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st
from tiny import tiny_model
from tiny.seq_copy import DELETING

from gistkit.modeling.seq_copy.needs import broken_needs
from gistkit.reading import read_records
from gistkit.training.data import read_data
from gistkit.training.recipe import DataSettings

TEXT = "Ann may not sell the old farm in Kent"
NEEDS = [[TEXT.index("sell"), TEXT.index("not"), 1.0], [TEXT.index("in "), TEXT.index("Kent"), 0.5]]


@given(st.lists(st.booleans(), min_size=1, max_size=9), st.integers(1, 9), st.integers(0, 99))
@settings(derandomize=True, deadline=None)
def test_a_line_pays_once_for_each_need_that_it_breaks(keeps, longest, seed):
    needs = torch.rand(1, len(keeps), len(keeps), generator=torch.Generator().manual_seed(seed))
    places = [place for place, keep in enumerate(keeps) if keep]

    def costs(written, start, length):
        cursor = torch.tensor([[written[-1] + 1 if written else 0]])
        span = torch.tensor([start]), torch.tensor([length])
        return [*map(float, broken_needs(needs, torch.tensor([[[*written, -1]]]), cursor, *span))]

    paid, done = 0.0, 0
    while done < len(places):
        length = sum(place == places[done] + n for n, place in enumerate(places[done : done + longest]))
        paid += costs(places[:done], places[done], length)[0]
        done += length
    kept = torch.tensor(keeps)
    assert paid + costs(places, 0, 1)[1] == pytest.approx(float(needs[0, kept][:, ~kept].sum()), abs=1e-4)


def test_the_head_learns_its_labels_and_the_search_obeys_them():
    model, processor = tiny_model("seq_copy", pretrained=True, needs_size=8, **DELETING)
    row = processor.encode_for_loss({"document": TEXT, "summary": "Ann may sell", "needs": NEEDS})
    assert row["needs"][1:] == [[3, 2, 100], [7, 8, 50]]
    optimizer = torch.optim.Adam([p for n, p in model.named_parameters() if n[:8] != "encoder."], 0.02)
    for _ in range(60):
        optimizer.zero_grad()
        model(**processor.collate([row])).loss.backward()
        optimizer.step()

    def line(penalty):
        inputs = processor(TEXT, return_tensors="pt")
        return processor.decode(model.generate(**inputs, num_beams=32, need_penalty=penalty)[0], TEXT)

    assert line(0) == "Ann may sell"
    assert "sell" not in line(100) or "not sell" in line(100)


def test_a_row_without_labels_teaches_the_head_nothing():
    model, processor = tiny_model("seq_copy", pretrained=True, needs_size=8, **DELETING)
    row = processor.encode_for_loss({"document": TEXT, "summary": "Ann may sell", "needs": []})
    model(**processor.collate([row])).loss.backward()
    assert not model.needs_head.hidden.weight.grad.any()


def test_a_model_without_the_head_refuses_the_penalty():
    model, processor = tiny_model("seq_copy", pretrained=True, **DELETING)
    with pytest.raises(ValueError, match="trained with needs_size"):
        model.generate(**processor(TEXT, return_tensors="pt"), need_penalty=1.0)


def saved(tmp_path, needs):
    (tmp_path / "rows.jsonl").write_text(json.dumps({"document": TEXT, "summary": "Ann", "needs": needs}))
    return tmp_path / "rows.jsonl"


def load_dataset(file, columns):
    return read_data(DataSettings(train=[str(file)], columns=columns), seed=0)[0]


def test_the_labels_are_read_where_a_column_is_named(tmp_path):
    assert load_dataset(saved(tmp_path, NEEDS), columns={"needs": "needs"})[0]["needs"] == NEEDS


def test_rows_without_the_column_are_unlabelled_but_a_misspelt_name_is_refused(tmp_path):
    (file := tmp_path / "rows.jsonl").write_text(json.dumps({"document": TEXT, "summary": "Ann"}))
    assert load_dataset(file, columns={"needs": "needs"})[0]["needs"] == []
    with pytest.raises(ValueError, match="no column 'neds'"):
        load_dataset(file, columns={"needs": "neds"})


def test_a_column_of_that_name_is_otherwise_left_alone(tmp_path):
    assert [row["document"] for row in read_records(saved(tmp_path, "a new roof"))] == [TEXT]


@pytest.mark.parametrize(
    ("needs", "message"), [([[1, 2]], "triples of numbers"), ([[1, 2, 3]], "from 0 to 1")]
)
def test_wrong_labels_are_refused(tmp_path, needs, message):
    with pytest.raises(ValueError, match=message):
        load_dataset(saved(tmp_path, needs), columns={"needs": "needs"})
