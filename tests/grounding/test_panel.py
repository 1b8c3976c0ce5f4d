from pathlib import Path

import pytest
from tiny.judges import Doubting

from gistkit.grounding.checker import Checker
from gistkit.grounding.judges import Judge
from gistkit.grounding.panel import Panel
from gistkit.kinds import prepare
from gistkit.modeling.catalog import CHECKER, LARGE_CHECKER, MULTILINGUAL_CHECKER
from gistkit.reading import read_files
from gistkit.records import Record

MEANING = Path(__file__).parents[1] / "inputs" / "meaning"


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
    assert panel.careful().read([("", "0.5 0.9")]) == [0.9]
    assert panel.for_languages({"en", "de"}).name == MULTILINGUAL_CHECKER.name
    assert loaded == [CHECKER.name, LARGE_CHECKER.name, MULTILINGUAL_CHECKER.name]


@pytest.mark.parametrize(
    ("file", "small", "asked"),
    [("essay.txt", 0.9999, 0), ("essay.txt", 0.5, 1), ("moved-launch.eml", 0.9999, 1)],
)
def test_the_large_model_decides_close_verdicts_and_threads(file, small, asked):
    large, first = Doubting("went"), Doubting()
    first.read = lambda pairs: [small for _ in pairs]
    panel = Panel(lambda name: first if name == CHECKER.name else large)
    record = prepare(Record(tuple(read_files([str(MEANING / file)]).documents)))
    [[entry]] = Checker(panel).check([(record, ["It all went well enough today."])])
    assert (len(large.pairs), entry["verdict"]) == (asked, "unsupported" if asked else "supported")


def test_the_small_model_judges_alone_if_the_others_cannot_be_had(caplog):
    def load(name):
        if name != CHECKER.name:
            raise OSError("no network")
        return Reciting(name)

    panel = Panel(load)
    assert panel.careful().read([("", "0.5 0.9")]) == [pytest.approx(0.5)]
    assert panel.for_languages({"de"}) is None
    assert "no network" in caplog.text
