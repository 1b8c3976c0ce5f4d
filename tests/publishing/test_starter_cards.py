import json
import re
from pathlib import Path

import pytest
from huggingface_hub import ModelCard
from write_cards import starter_card

from gistkit.modeling.loading import DEFAULT_REVISION, STARTERS
from gistkit.publishing import convert
from gistkit.publishing.cards import TEMPLATE
from gistkit.starters import starter_folder

CARDS = Path(__file__).parents[2] / "model_cards"


def test_the_folder_has_the_template_that_is_used():
    assert (CARDS / "template.md").read_text() == TEMPLATE.read_text()


@pytest.mark.parametrize("name", STARTERS)
def test_a_starters_card_is_current_and_has_scores_and_a_licence(name):
    card = (CARDS / f"{name}.md").read_text("utf-8")
    assert card == starter_card(name), "Run python scripts/write_cards.py"
    assert ModelCard(card).data.eval_results
    assert ModelCard(card).data.license
    assert "not stated" not in card


@pytest.mark.parametrize("name", STARTERS)
def test_a_starters_base_is_pinned_to_a_commit(name):
    manifest = {"base": True, "revision": DEFAULT_REVISION}
    if folder := starter_folder(name):
        manifest = json.loads((folder / "starter.json").read_text())
    assert manifest["base"] is None or re.fullmatch("[0-9a-f]{40}", manifest["revision"])


@pytest.mark.slow
@pytest.mark.parametrize("name", STARTERS)
def test_a_converted_starter_runs_its_cards_snippet(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    card = (convert(name, name) / "README.md").read_text("utf-8")
    assert card == starter_card(name)
    variables = {}
    exec(re.search("```python\n(.*?)```", card, re.DOTALL)[1], variables)
    assert re.search("bridge|repairs", variables["result"]["summary_text"], re.IGNORECASE)
    assert variables["result"]["sentences"][0]["sources"]
    (tmp_path / name / "model.safetensors").unlink()  # up to 1.6 GB, and pytest keeps its folders
