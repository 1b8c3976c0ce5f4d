import html
import json
import pickle
import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pages import SUMMARY, named, read, summarize, with_markup_everywhere

from gistkit.display import Result, Results, render_page
from gistkit.display.blocks import blocks_of
from gistkit.display.cards import card_of
from gistkit.display.labels import short_names
from gistkit.display.marks import mark_documents, mark_unsupported
from gistkit.reading.markdown import read_markdown
from gistkit.records import Document, Page, Skipped
from gistkit.tokenization.sentences import clean_text


def test_stretches_carry_every_mark():
    result, record = summarize({"documents": ["Rain fell.", "It shut today. Go home."]}, ["It shut today."])
    result["sentences"][0]["sources"].append(
        {"document": 1, "start": 3, "end": 7, "score": 1, "copied": True}
    )
    result["guidance"] = ["Go home.", "free text"]
    result["scores"] = [{"document": 0, "start": 0, "end": 10, "score": 0.25}]
    first, second = mark_documents(result, record)
    assert [(s.text, s.score["score"]) for s in first] == [("Rain fell.", 0.25)]
    assert [(s.text, s.cited_by, s.copied_by, s.guidance) for s in second] == [
        ("It ", [1], [], False),
        ("shut", [1], [1], False),
        (" today.", [1], [], False),
        (" ", [], [], False),
        ("Go home.", [], [], True),
    ]


def test_only_whole_facts_are_marked():
    pieces = list(mark_unsupported("Ann: 18 of 18,000 at Annual 2018", ["Ann", "18"]))
    assert pieces == [("Ann", True), (": ", False), ("18", True), (" of 18,000 at Annual 2018", False)]


def test_markup_is_escaped():
    page = with_markup_everywhere()
    assert page.count("<script>") == 1
    assert "<img" not in page


def test_the_page_is_self_contained_and_can_be_saved():
    page = render_page([named(summarize("It shut\ud800 today.", ["It shut."]), "a.txt")])
    assert "a.txt" in page
    assert "It shut\ufffd today.".encode() in page.encode()
    assert not re.search(r"\bsrc=|\bhref=\"[^#]|url\(|@import", page)


def test_a_result_is_its_plain_dict():
    plain, record = summarize(read("clean.txt"), SUMMARY)
    results = pickle.loads(pickle.dumps(Results([Result(plain, record)])))
    assert results == [plain] == json.loads(json.dumps(results))
    assert results._repr_html_() == results[0]._repr_html_()
    frame = re.fullmatch(r'<iframe [^<>]* srcdoc="([^"<>]*)"></iframe>', results._repr_html_())
    assert html.unescape(frame[1]) == render_page([(plain, record)])


def test_long_and_plain_lists_in_a_notebook():
    result = Result(*summarize("It shut.", ["It shut."]))
    shown = Results([result] * 12)._repr_html_()
    assert shown.count("&lt;article") == 10
    assert "The first 10 of 12" in shown
    assert Results([dict(result)])._repr_html_() is None


@pytest.mark.parametrize(
    ("verdicts", "states", "tally"),
    [
        (["supported", "supported"], ["supported", "supported"], "All 2 sentences are supported"),
        (["unsupported", "supported"], ["doubtful", "supported"], "1 doubtful · 1 supported"),
        (["unchecked", "supported"], ["unchecked", "supported"], "1 unchecked · 1 supported"),
        (["unchecked"], ["unchecked"], "Not checked"),
        # The second sentence's number is not the source's. Results of the release have no verdicts.
        (None, ["unchecked", "doubtful"], "1 doubtful · 1 unchecked"),
    ],
)
def test_each_sentence_has_one_of_three_states(verdicts, states, tally):
    pair = summarize(read("clean.txt"), SUMMARY[: len(states)], verdicts)
    card = card_of(*pair, [None])
    assert ([sentence["state"] for sentence in card["sentences"]], card["tally"]) == (states, tally)
    legend = re.search(r"(?s)<dl.*</dl>", render_page([pair]))[0]
    assert set(re.findall(r'class="state (\w+)"', legend)) == set(states)
    assert ("unsupported" in legend) == (verdicts is None)


def test_a_name_has_only_the_folders_that_tell_it_apart():
    paths = ["/home/ann/2023/q1/notes.txt", "/home/ann/2024/q1/notes.txt", "C:\\Users\\ann\\plan.pdf", "a.md"]
    assert [*short_names(paths).values()] == ["2023/q1/notes.txt", "2024/q1/notes.txt", "plan.pdf", "a.md"]


def test_a_passage_names_its_file_and_page_and_no_path_is_shown():
    skipped = (Skipped("/home/ann/report.pdf", "page 2", "a picture"),)
    report = Document(
        "Rain fell. It shut.", name="/home/ann/report.pdf", pages=(Page(0, 1), Page(11, 3)), skipped=skipped
    )
    pair = summarize({"documents": [Document("Go home.", name="/home/ann/a.txt"), report]}, ["It shut."])
    page = render_page([({**pair[0], "model": "/home/ann/my-model"}, pair[1])])
    assert re.findall(r'class="place"[^>]*>([^<]*)', page) == ["report.pdf, page 3"]
    assert "<title>a.txt and report.pdf · Summary</title>" in page
    assert "Not read: page 2 in report.pdf (a picture)." in page
    assert "/home/ann" not in page


def test_many_results_have_an_index_and_every_link_its_anchor():
    pairs = [summarize({"id": n, "document": read("clean.txt")}, SUMMARY) for n in range(3)]
    page = render_page(pairs)
    anchors = re.findall(r' id="([^"]+)"', page)
    assert len(anchors) == len(set(anchors))
    assert {"summary-1", "summary-3", "index"} < set(re.findall(r'href="#([^"]+)"', page)) <= set(anchors)
    assert "<title>0: The Mill Street bridge will close for nine months. Repairs… and 2 more · " in page


def test_each_document_has_its_own_language():
    german = "Die Brücke wird ab Montag für neun Monate gesperrt, weil die Pfeiler nicht mehr tragen."
    page = render_page([summarize({"documents": [german, read("nepali.txt")]}, [german])])
    assert re.findall(r'class="(?:text|document)" lang="(\w*)"', page) == ["de", "de", "ne"]
    assert '<html lang="de">' in render_page([summarize(german, [german])])


def blocks(document):
    result, record = summarize({"documents": [document]}, [])
    return blocks_of(document, mark_documents(result, record)[0])


def test_markdown_keeps_its_headings_and_lists():
    text = (
        "# Plan\nThe bridge\nwill shut.\n\n## Steps\n\n3. **Close** it\n   - at night\n4. Mend it\n\nDone.\n"
    )
    found = [
        (block.kind, block.level, block.marker, clean_text("".join(s.text for s in block.stretches)))
        for block in blocks(read_markdown(text))
    ]
    assert [block for block in found if block[3]] == [
        ("heading", 1, "", "Plan"),
        ("paragraph", 1, "", "The bridge will shut."),
        ("heading", 2, "", "Steps"),
        ("item", 1, "3.", "Close it"),
        ("item", 2, "•", "at night"),
        ("item", 1, "4.", "Mend it"),
        ("paragraph", 1, "", "Done."),
    ]


@settings(derandomize=True, max_examples=60, deadline=None)
@given(
    st.lists(st.sampled_from(["# ", "- ", "1. ", "\n", "\r\n", "  ", "It shut. ", "**Go**", "雨。", "> "]))
)
def test_the_blocks_hold_the_whole_document(pieces):
    document = read_markdown("".join(pieces) + "\n\nEnd.")
    assert "".join(stretch.text for block in blocks(document) for stretch in block.stretches) == document.view
