import json
from dataclasses import replace

import pytest
import torch
from stored_models import STORED
from tiny.bases import RECORDS
from tiny.hier_gru import DENSE_STYLE, tiny_hier_gru

import gistkit
from gistkit.kinds import prepare
from gistkit.modeling.hier_gru.aspects import ASPECTS
from gistkit.records import Section, parse_record
from gistkit.selection.extractors import model_selector

NEWS = prepare(parse_record(RECORDS[0]["document"], query="decisions"))
SECTION = Section("Decisions", "decisions")
DECISIONS = ASPECTS.index("decisions")


def constant(layer, *logits):
    layer.weight.data.zero_()
    layer.bias.data = torch.tensor(logits)


def recognize(scorer, layer, row, text):
    """Make this output high for the text, and low for any other."""
    model, processor = scorer
    meaning = model.aspects.meanings(processor.encode_texts(model, [text]))[0]
    layer.weight.data[row, : len(meaning)], layer.bias.data[row] = 1e5 * meaning, 9 - 1e5


@pytest.fixture
def scorer():
    """Every query asks for decisions, and no sentence states one."""
    model, processor = tiny_hier_gru(**DENSE_STYLE, aspects=True)
    constant(model.aspects.query, -9.0, 9.0, -9.0, -9.0, -9.0)
    constant(model.aspects.sentence, *[-9.0] * 6)
    constant(model.aspects.heading, -9.0, -9.0, 9.0)
    return model, processor


def test_a_query_with_a_subject_is_scored_as_without_aspects(scorer):
    model, processor = scorer
    constant(model.aspects.query, *[-9.0] * 5)
    assert model_selector(*scorer)(NEWS, max_words=20) == processor.select(model, NEWS, max_words=20)


@pytest.mark.parametrize("index", range(6))
def test_a_section_gets_only_the_sentences_of_its_aspect(scorer, index):
    recognize(scorer, scorer[0].aspects.sentence, DECISIONS, NEWS.sentences[index].text)
    selection = model_selector(*scorer)(replace(NEWS, section=SECTION), max_words=50)
    assert (selection.chosen, selection.answered) == ([index], None)


def test_a_section_with_nothing_to_say_is_unanswered_and_a_query_is_not(scorer):
    assert model_selector(*scorer)(replace(NEWS, section=SECTION), max_words=50).answered is False
    assert model_selector(*scorer)(NEWS, max_words=50).answered is None


def test_boilerplate_ranks_last(scorer):
    recognize(scorer, scorer[0].aspects.sentence, -1, NEWS.sentences[0].text)
    scores = model_selector(*scorer)(NEWS, sentences=1).scores
    assert scores[0] < min(scores[1:]) / 100


def test_a_heading_weighs_the_sentences_under_it(scorer):
    text = (
        "Bridge\n\nThe old bridge is closed.\n\nLibrary\n\nThe library opened.\n\nStorm\n\nNobody was hurt."
    )
    constant(scorer[0].aspects.heading, 0.0, 0.0, 0.0)
    recognize(scorer, scorer[0].aspects.heading, 0, "Library")
    recognize(scorer, scorer[0].aspects.heading, 1, "Storm")
    selection = model_selector(*scorer)(prepare(parse_record(text, query="decisions")), sentences=1)
    assert selection.parts["heading"] == pytest.approx([1, 1, 4, 4, 0, 0], abs=0.01)


def test_a_meeting_is_read_by_the_gru(scorer):
    constant(scorer[0].aspects.head, -9.0, 0.0, -9.0, -9.0, -9.0)
    talk = "".join(f"Ann: Is pier {n} of the bridge open?\nBo: It opens on day {n}.\n" for n in range(50))
    selection = model_selector(*scorer)(prepare(parse_record(talk, query="decisions")), max_words=30)
    assert selection.parts["aspect"] == [0.5] * 100


def test_a_stored_scorer_with_aspects_gives_its_scores():
    folder = STORED / "aspects"
    expected = json.loads((folder / "expected.json").read_text())
    summarize = gistkit.pipeline(model=folder, device="cpu")
    (result,) = summarize(expected["document"], query=expected["query"], scores=True)
    assert summarize.model.config.format_version == 3
    assert [one["parts"]["aspect"] for one in result["scores"]] == pytest.approx(expected["aspect"], abs=1e-4)


def test_a_long_text_gives_its_opening_and_its_best_sentence_but_no_boilerplate(scorer):
    notice, opening = "Tick this box if you have filed before.", "The port wants to deepen its north basin."
    best = "In the end the board voted against the whole plan."
    filler = " ".join(f"Crane {n} lifted some crates on day {n}." for n in range(120))
    record = prepare(replace(parse_record(f"{notice} {opening} {filler} {best}"), kind="report"))
    recognize(scorer, scorer[0].aspects.sentence, DECISIONS, best)
    recognize(scorer, scorer[0].aspects.sentence, -1, notice)
    chosen = model_selector(*scorer)(record, max_words=20).chosen
    assert [record.sentences[index].text for index in chosen] == [best, opening]
