import html
import json
import pickle
import re

import lxml.html
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pages import INPUTS, SUMMARY, named, read, summarize, with_markup_everywhere

from gistkit.display import Result, Results, render_page
from gistkit.display.cards import card_of
from gistkit.display.labels import short_names
from gistkit.display.marks import mark_documents, mark_unsupported
from gistkit.quotations import quoted
from gistkit.reading import read_files
from gistkit.reading.markdown import read_markdown
from gistkit.records import Document, Page, Skipped, parse_record
from gistkit.tokenization.sentences import clean_text
from gistkit.tokenization.words import terms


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
    assert page.count("<script") == 1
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


def page_of(document, texts=()):
    return lxml.html.fromstring(render_page([summarize({"documents": [document]}, texts)]))


def texts_of(page, selector):
    return [clean_text(one.text_content()) for one in page.cssselect(selector)]


def test_markdown_keeps_its_headings_lists_and_ticks():
    text = (
        "# Plan\nThe bridge\nwill shut.\n\n## Steps\n\n3. **Close** it\n   - [x] at night\n4. [ ] Mend it\n"
    )
    page = page_of(read_markdown(text))
    assert [one.tag for one in page.cssselect(".document > *")] == ["h3", "p", "h4", "p", "p", "p"]
    assert texts_of(page, ".document > *") == [
        *("Plan", "The bridge will shut.", "Steps"),
        *("3. Close it", "☑ at night", "☐ Mend it"),
    ]


def test_code_and_tables_are_shown_as_written():
    page = page_of(read_markdown(read("meaning/code-and-table.md")), ["Tiles were 900 in 2024."])
    assert "set up in __init__, which" in texts_of(page, ".document")[0]
    assert texts_of(page, "pre") == ["make publish VERSION=2.1"]
    rows = [texts_of(row, "th, td") for row in page.cssselect("tr")]
    assert rows == [["Item", "2023", "2024"], ["Tiles", "", "900"], ["Pumps", "400", ""]]
    assert texts_of(page, "td mark") == ["Tiles", "900"]
    assert texts_of(page, "blockquote")[0] == "Item: Tiles; 2024: 900"


def test_a_turn_has_its_speaker_and_time(tmp_path):
    cues = "WEBVTT\n\n00:01:05.000 --> 00:01:08.000\n<v Chair>The pump is fixed.\n\n"
    (tmp_path / "a.vtt").write_text(f"{cues}00:02:10.000 --> 00:02:12.000\n<v Ops>Order the seals.\n")
    page = page_of(read_files([tmp_path / "a.vtt"]).documents[0], ["The seals are to be ordered."])
    assert [re.sub(r"^[0:]+", "", one) for one in texts_of(page, ".turn")] == [
        "1:05 Chair: The pump is fixed.",
        "2:10 Ops: Order the seals.",
    ]
    assert re.fullmatch(r"Ops, [0:]*2:10", texts_of(page, ".place")[0])


def test_wrapped_chinese_gains_no_spaces():
    page = page_of(
        Document(
            "市议会周一关闭了旧桥，工程师在两个\n桥墩上发现了裂缝。公交车将改道行驶。\n医院表示救护车不受影响。"
        )
    )
    assert not re.search(r"\s", page.cssselect(".document")[0].text_content())


@pytest.mark.parametrize(
    "path", sorted([*INPUTS.glob("meaning/*"), *INPUTS.glob("threads/*")]), ids=lambda p: p.name
)
def test_every_word_of_a_file_is_shown_and_every_quotation_leads_to_a_mark(path):
    result, record = summarize(read_files([path]), [])
    result["sentences"] = [*map(quoted, record.sentences)]
    page = lxml.html.fromstring(render_page([(result, record)]))
    shown = {
        word
        for one in page.cssselect(".document > :not(.table), th, td")
        for word in terms(clean_text(one.text_content()))
    }
    assert {word for one in record.documents for word in terms(clean_text(one.view))} <= shown
    anchors = {f"#{one.get('id')}" for one in page.cssselect("mark > [id]")}
    assert {one.get("href") for one in page.cssselect(".place")} == anchors
    assert texts_of(page, ".tally, .legend .state") == ["Quoted from the source", "quoted"]


@settings(derandomize=True, max_examples=60, deadline=None)
@given(
    st.lists(st.sampled_from(["# ", "- ", "1. ", "\n", "\r\n", "  ", "It shut. ", "**Go** ", "Ops: ", "> "]))
)
def test_the_blocks_hold_the_whole_document(pieces):
    text = "".join(pieces) + "\n\nEnd."
    for document in (read_markdown(text), Document(text)):
        shown = " ".join(texts_of(page_of(document), ".document > *"))
        assert re.findall("[A-Za-z]+", shown) == re.findall("[A-Za-z]+", text)


def test_a_prediction_of_the_release_may_cite_a_speakers_label():
    text = "Chair: Is the pump fixed?\nOps: Yes, it is.\nChair: Good."
    sentence = {
        "text": "Ops: Yes, it is.",
        "sources": [{"document": 0, "start": 26, "end": 42, "score": 1.0}],
    }
    result = {"summary_text": sentence["text"], "sentences": [sentence]}
    page = lxml.html.fromstring(render_page([(result, parse_record(text))]))
    assert (
        page.get_element_by_id(page.cssselect(".place")[0].get("href")[1:]).getparent().text_content()
        == "Yes, it is."
    )


@pytest.mark.parametrize(
    ("texts", "extra", "tally", "notice"),
    [
        (SUMMARY[:1], {"answered": False}, "Not answered", "This is what comes nearest."),
        ([], {"answered": False}, "Not answered", "The documents do not seem to answer this."),
        ([], {}, "No summary", "The summary is empty."),
        (SUMMARY[:1], {"uncovered": ["Go home."]}, "1 guided sentence not covered", "Not covered: Go home."),
    ],
)
def test_what_falls_short_is_never_a_success(texts, extra, tally, notice):
    page = lxml.html.fromstring(
        render_page([summarize(read("clean.txt"), texts, ["supported"], **extra)] * 2)
    )
    assert texts_of(page, "nav .incomplete, .tally.incomplete") == [tally] * 4
    assert texts_of(page, ".notice")[0].endswith(notice)
    assert all(texts_of(page, "nav a"))
