import pytest
import torch

from gistkit.grounding.judges import Judge
from gistkit.grounding.loading import add_changes
from gistkit.grounding.panel import Panel
from gistkit.modeling.catalog import CHECKER, MULTILINGUAL_CHECKER


class Reciting(Judge):
    """The English model's chance is the claim's first figure, and another's is its second."""

    def __init__(self, name):
        self.name = name

    def read(self, pairs):
        return [float(claim.split()[self.name != CHECKER.name]) for _, claim in pairs]


def test_the_multilingual_model_loads_only_when_it_is_needed():
    loaded = []
    panel = Panel(lambda name: loaded.append(name) or Reciting(name))
    assert panel.read([("", "0.999 0.1"), ("", "0.00001 0.9")]) == [0.999, 0.00001]
    assert (panel.for_languages({"en"}), panel.for_languages({"en", "fi"})) == (panel, None)
    assert loaded == [CHECKER.name]
    assert panel.for_languages({"en", "de"}).name == MULTILINGUAL_CHECKER.name
    assert loaded == [CHECKER.name, MULTILINGUAL_CHECKER.name]


def test_the_trained_changes_are_added_to_the_weights():
    model = torch.nn.Sequential(torch.nn.Linear(2, 2)).half()
    model[0].weight.data = torch.eye(2).half()
    add_changes(model, {"0.lora_A": torch.tensor([[1.0, 2.0]]), "0.lora_B": torch.tensor([[3.0], [0.0]])})
    assert (model[0].weight.tolist(), model[0].weight.dtype) == ([[4, 6], [0, 1]], torch.half)


def test_english_is_checked_if_the_multilingual_model_cannot_be_had(caplog):
    def load(name):
        if name != CHECKER.name:
            raise OSError("no network")
        return Reciting(name)

    panel = Panel(load)
    assert panel.read([("", "0.5 0.9")]) == [pytest.approx(0.5)]
    assert panel.for_languages({"de"}) is None
    assert "no network" in caplog.text
