import html
import json
import pickle
import re
import shutil
from pathlib import Path

import pytest

from gistkit.display import Result, Results, render_page
from gistkit.display.marks import mark_documents, mark_unsupported
from gistkit.grounding.tracing import Tracer
from gistkit.records import parse_record

INPUTS = Path(__file__).parents[1] / "inputs"
MARKUP = "\"></span><script>alert(1)</script><img src=x onerror='alert(2)'>"
SUMMARY = ["The Mill Street bridge will close for nine months.", "Repairs are expected to cost $14 million."]


def read(name):
    return (INPUTS / name).read_text(encoding="utf-8")


def summarize(value, texts, **extra):
    record = parse_record(value)
    sentences = [Tracer(record.sentences).trace(text) for text in texts]
    return {"summary_text": " ".join(texts), "sentences": sentences, "guidance": [], **extra}, record


def with_markup_everywhere():
    row = {"id": MARKUP, "query": MARKUP, "documents": [{"text": read("markup.txt"), "title": MARKUP}]}
    score = {"document": 0, "start": 0, "end": 138, "text": "", "score": 0.5, "parts": {MARKUP: 1.0}}
    pair = summarize(row, [MARKUP], guidance=[MARKUP], method=MARKUP, scores=[score])
    return render_page([pair], [[MARKUP]])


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
    page = render_page([summarize("It shut\ud800 today.", ["It shut."])], [["a.txt"]])
    assert "a.txt" in page
    assert "It shut\ufffd today.".encode() in page.encode()
    assert not re.search(r"\bsrc=|\bhref=|url\(|@import", page)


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


@pytest.fixture(scope="module")
def browser():
    from playwright.sync_api import sync_playwright

    if not shutil.which("chromium"):
        pytest.skip("needs chromium on the PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"))


def show(browser, content, width=1200):
    page = browser.new_page(viewport={"width": width, "height": 700}, reduced_motion="reduce")
    page.set_content(content)
    return page


@pytest.mark.slow
def test_pointing_and_tabbing_light_the_sources(browser):
    result, record = summarize(read("clean.txt"), SUMMARY)
    page = show(browser, render_page([(result, record)] * 2))
    lit = page.locator(".document .lit")
    assert lit.count() == 0
    page.keyboard.press("Tab")
    assert lit.all_text_contents() == [record.sentences[0].text]
    page.keyboard.press("Tab")
    assert lit.all_text_contents() == [record.sentences[2].text]
    page.locator(".sentence").first.hover()
    assert lit.all_text_contents() == [record.sentences[0].text]
    assert page.locator(".sentence .unsupported").all_text_contents() == ["14 million"] * 2


@pytest.mark.slow
def test_a_distant_source_scrolls_into_view(browser):
    page = show(browser, render_page([summarize("Rain fell.\n\n" * 200 + "It shut.", ["It shut."])]))
    page.keyboard.press("Tab")
    assert 0 < page.locator(".document .lit").bounding_box()["y"] < 700


@pytest.mark.slow
def test_markup_stays_text_in_a_browser(browser):
    page = show(browser, with_markup_everywhere())
    assert page.locator(".document").text_content() == read("markup.txt")
    assert page.locator(".text").text_content() == MARKUP
    assert (page.locator("script").count(), page.locator("img").count()) == (1, 0)


@pytest.mark.slow
def test_chinese_on_a_phone(browser):
    pair = summarize(read("chinese.txt") + "x" * 200, ["医院表示救护车不受影响。"])
    page = show(browser, render_page([pair]), width=360)
    assert page.locator(".document").get_attribute("lang") == "zh"
    assert page.evaluate("[...document.querySelectorAll('html, section')].every(e => e.scrollWidth <= 360)")
    assert page.locator(".sources").bounding_box()["y"] > page.locator(".sentence").bounding_box()["y"]
    assert not page.locator("blockquote").is_visible()
    page.locator(".sentence").click()
    assert page.locator("blockquote").is_visible()


@pytest.mark.slow
def test_a_notebook_keeps_its_own_style(browser):
    page = show(browser, "<h2>Notes</h2>" + Result(*summarize(read("clean.txt"), SUMMARY))._repr_html_())
    frame = page.frame_locator("iframe")
    frame.locator(".sentence").first.click()
    assert frame.locator(".document .lit").count() == 1
    assert page.evaluate("getComputedStyle(document.querySelector('h2')).textTransform") == "none"
