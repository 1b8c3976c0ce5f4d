import json

import pytest

from gistkit.training.data import read_data
from gistkit.training.recipe import DataSettings


def load(*files, **settings):
    return read_data(DataSettings(train=[*map(str, files)], **settings), seed=0)[0]


def test_sets_from_different_sources_concatenate(tmp_path):
    (tmp_path / "a.csv").write_text("article,highlights,date,query\nA b.,A.,3 Feb 2024,\n")
    row = {"id": 7, "documents": ["C d."], "query": "why", "guidance": ["C."], "references": ["C.", "D."]}
    (tmp_path / "b.jsonl").write_text(json.dumps(row))
    assert load(tmp_path / "a.csv", tmp_path / "b.jsonl").to_list() == [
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
        data = load(path, **options).map(lambda row: {"size": len(row["documents"][0]["text"])})
        return list(data["size"]), data.cache_files

    first = mapped("text,summary\nab,a\ncde,c\n")
    assert first[0] == [2, 3] and first[1]
    assert mapped("text,summary\nab,a\ncde,c\n") == first
    assert mapped("text,summary\nabc,a\nde,d\n")[0] == [3, 2]
    assert mapped("text,summary\nab,a\ncde,c\n", train_limit=1)[0] == [2]


def test_a_bad_row_is_a_plain_refusal(tmp_path):
    (tmp_path / "a.jsonl").write_text('{"document": "A.", "summary": "A"}\n{}\n')
    with pytest.raises(ValueError, match="line 2: There is no 'document' column"):
        load(tmp_path / "a.jsonl")
