import json

import datasets
import pytest

from gistkit.reading import load_dataset


@pytest.fixture(autouse=True)
def cache(tmp_path, monkeypatch):
    monkeypatch.setattr(datasets.config, "HF_DATASETS_CACHE", tmp_path / "cache")


def test_sets_from_different_sources_concatenate(tmp_path):
    (tmp_path / "a.csv").write_text("article,highlights,date,query\nA b.,A.,3 Feb 2024,\n")
    row = {"id": 7, "documents": ["C d."], "query": "why", "guidance": ["C."], "references": ["C.", "D."]}
    (tmp_path / "b.jsonl").write_text(json.dumps(row))
    parts = [load_dataset(tmp_path / name, require=["summary"]) for name in ("a.csv", "b.jsonl")]
    assert datasets.concatenate_datasets(parts).to_list() == [
        {
            "id": "1",
            "documents": [{"text": "A b.", "date": "2024-02-03", "title": None}],
            "query": None,
            "guidance": [],
            "references": ["A."],
        },
        {**row, "id": "7", "documents": [{"text": "C d.", "date": None, "title": None}]},
    ]


def test_map_is_cached_until_the_content_or_an_argument_changes(tmp_path):
    path = tmp_path / "a.csv"

    def mapped(text, **options):
        path.write_text(text)
        data = load_dataset(path, **options).map(lambda row: {"size": len(row["documents"][0]["text"])})
        return list(data["size"]), data.cache_files

    first = mapped("text\nab\ncde\n")
    assert first[0] == [2, 3] and first[1]
    assert mapped("text\nab\ncde\n") == first
    assert mapped("text\nabc\nde\n")[0] == [3, 2]
    assert mapped("text\nab\ncde\n", limit=1)[0] == [2]


def test_a_bad_row_is_a_plain_refusal(tmp_path):
    (tmp_path / "a.jsonl").write_text('{"document": "A."}\n{}\n')
    with pytest.raises(ValueError, match="line 2: There is no 'document' column"):
        load_dataset(tmp_path / "a.jsonl")
