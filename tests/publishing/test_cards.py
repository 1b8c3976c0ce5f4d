import json
import re

import pytest
import yaml
from huggingface_hub import ModelCard
from markdown_it import MarkdownIt
from tiny.bases import RECORDS, base_folder
from transformers import AutoModel

from gistkit.publishing import write_card
from gistkit.publishing.cards import is_replaceable, make_card, renamed, required_packages
from gistkit.training import train

RUN = {
    "base_model": "owner/base",
    "base_revision": "abc123",
    "data": {"name": "News", "licence": "CC BY-NC-SA 4.0", "train_rows": 1200, "validation_rows": 30},
    "validation": {"loss": 1.5, "rouge1": 40.126, "rouge2": 20.0, "rougeLsum": 35.0, "oracle": True},
    "steps": 10,
    "kept_step": 8,
    "precision": "float32",
    "hardware": "cpu",
    "versions": {"gistkit": "0.1.0"},
    "recipe": {"training": {"learning_rate": 0.001}},
}


def test_a_trained_folder_has_its_code_and_the_card_of_its_run(tmp_path):
    (tmp_path / "rows.jsonl").write_text("\n".join(map(json.dumps, RECORDS)))
    rows = [str(tmp_path / "rows.jsonl")]
    recipe = {
        "model": {"type": "guided_moe", "base": base_folder("bart")},
        "data": {"train": rows, "validation": rows, "name": "Town news", "licence": "CC0"},
        "training": {"max_steps": 1, "learning_rate": 0.003, "output_dir": str(tmp_path / "town")},
    }
    (tmp_path / "recipe.yaml").write_text(yaml.safe_dump(recipe))
    out = train(tmp_path / "recipe.yaml")

    card, measured = (
        ModelCard.load(out / "README.md"),
        json.loads((out / "run.json").read_text())["validation"],
    )
    assert {one.metric_type: one.metric_value for one in card.data.eval_results} == {
        name: round(measured[name], 2) for name in ("rouge1", "rouge2", "rougeLsum", "loss")
    }
    assert {(one.dataset_name, one.dataset_split) for one in card.data.eval_results} == {
        ("Town news", "validation")
    }
    assert "Licence of the data: CC0." in card.text
    assert 'name = "town"' in card.text
    assert (
        yaml.safe_load(re.search("```yaml\n(.*?)```", card.text, re.S)[1])["training"]["learning_rate"]
        == 0.003
    )
    assert str(tmp_path) not in str(card)
    for reference in AutoModel.from_pretrained(out).config.auto_map.values():
        assert (out / f"{reference.partition('.')[0]}.py").is_file()


def test_a_card_states_its_base_and_marks_oracle_scores_and_restricted_data():
    card = ModelCard(make_card("user/model", "guided_moe", ["en"], RUN))
    assert (card.data.base_model, card.data.language, card.data.license) == ("owner/base", ["en"], None)
    first = card.data.eval_results[0]
    assert (first.metric_name, first.metric_value) == ("ROUGE-1 (oracle guidance)", 40.13)
    assert "at revision abc123" in card.text
    assert "| News | validation, oracle guidance | 30 | 40.13 | 20.00 | 35.00 | 1.500 |" in card.text
    assert "does not allow commercial use" in card.text


def test_a_users_text_stays_text():
    name = "<img src=x> | *a* [b](c) `d` _e_\n# f"
    card = ModelCard(make_card('it"s', "bert_ext", None, RUN | {"data": RUN["data"] | {"name": name}}))
    page = MarkdownIt("commonmark").enable("table").render(card.text)
    assert "<td>&lt;img src=x&gt; | *a* [b](c) `d` _e_ # f</td>" in page
    assert card.data.eval_results[0].dataset_name == name
    assert 'name = "it\\"s"' in card.text


@pytest.mark.parametrize(
    ("languages", "text"), [(["zh"], "老桥"), (["de"], "article.txt"), (None, "old bridge")]
)
def test_the_snippet_is_in_a_language_that_the_model_reads(languages, text):
    snippet = re.search("```python\n(.*?)```", make_card("m", "hier_gru", languages, {}), re.S)[1]
    compile(snippet, "README.md", "exec")
    assert text in snippet


def test_packages_go_by_the_names_that_pip_knows():
    assert required_packages("hier_gru") == (
        "py3langid",
        "python-dateutil",
        "sentencex",
        "snowballstemmer",
        "torch",
    )


def test_an_edit_is_seen_and_kept(save):
    folder = save("bert_ext")
    file = write_card(folder)
    assert is_replaceable(renamed(file.read_text(), "user/model"))
    assert "News" in write_card(folder, RUN).read_text()
    file.write_text(edited := file.read_text().replace("tags:", "license: mit\ntags:"))
    assert write_card(folder).read_text() == edited
