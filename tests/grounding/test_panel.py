import pytest

from gistkit.grounding.judges import Judge
from gistkit.grounding.panel import Panel
from gistkit.modeling.catalog import CHECKER, LARGE_CHECKER, MULTILINGUAL_CHECKER


class Reciting(Judge):
    """The small model's chance is the claim's first figure, and another's is its second."""

    def __init__(self, name):
        self.name = name

    def read(self, pairs):
        return [float(claim.split()[self.name != CHECKER.name]) for _, claim in pairs]


def test_further_models_load_only_when_they_are_needed():
    loaded = []
    panel = Panel(lambda name: loaded.append(name) or Reciting(name))
    assert panel.read([("", "0.999 0.1"), ("", "0.00001 0.9")]) == [0.999, 0.00001]
    assert (panel.for_languages({"en"}), panel.for_languages({"en", "fi"})) == (panel, None)
    assert loaded == [CHECKER.name]
    assert panel.read([("", "0.5 0.9")])[0] > 0.7
    assert panel.for_languages({"en", "de"}).name == MULTILINGUAL_CHECKER.name
    assert loaded == [CHECKER.name, LARGE_CHECKER.name, MULTILINGUAL_CHECKER.name]


def test_the_small_model_judges_alone_if_the_others_cannot_be_had(caplog):
    def load(name):
        if name != CHECKER.name:
            raise OSError("no network")
        return Reciting(name)

    panel = Panel(load)
    assert panel.read([("", "0.5 0.9")]) == [pytest.approx(0.5)]
    assert panel.for_languages({"de"}) is None
    assert "no network" in caplog.text
