"""The result page, in a real browser."""

import pypdfium2 as pdfium
import pytest
from browsers import DESKTOP, PHONE, chromium, is_seen, small_targets
from pages import MARKUP, SUMMARY, named, read, summarize, with_markup_everywhere
from playwright.sync_api import expect

from gistkit.display import Result, Results, render_markdown, render_page
from gistkit.records import Document

pytestmark = [pytest.mark.slow, pytest.mark.browser]

FILLER = "Rain fell.\n\n" * 60
FACTS = ["The bridge shut.", "Ferries sail hourly.", "Tolls begin soon.", "Oysters breed there."]


@pytest.fixture(scope="module")
def show(tmp_path_factory):
    with chromium() as browser:
        errors = []

        def opened(content, device=DESKTOP):
            for context in browser.contexts:
                context.close()
            page = browser.new_page(**device)
            page.on("pageerror", lambda error: errors.append(error))
            file = tmp_path_factory.mktemp("page") / "summary.html"
            file.write_text(content, encoding="utf-8")
            page.goto(file.as_uri())
            return page

        yield opened
        assert errors == []


def far_apart(**extra):
    """A summary whose sources are the start, the end and the middles of two long files."""
    documents = [
        Document(FILLER.join(f"{fact}\n\n" for fact in FACTS[n : n + 2]), name=f"{n}.txt") for n in (0, 2)
    ]
    return summarize({"documents": documents}, [FACTS[n] for n in (3, 0, 2, 1)], **extra)


def with_two_sources():
    result, record = far_apart()
    result["sentences"][0]["sources"] += result["sentences"][1]["sources"]
    return render_page([(result, record)])


def point_at(page, locator):
    """Unlike `hover`, this never scrolls."""
    box = locator.bounding_box()
    page.mouse.move(box["x"] + 60, box["y"] + 12)


def mark(page, text):
    return page.locator(".document mark", has_text=text)


def test_pointing_and_tabbing_light_the_sources(show):
    result, record = summarize(read("clean.txt"), SUMMARY)
    page = show(render_page([(result, record)]))
    lit = page.locator(".document .lit")
    assert lit.count() == 0
    page.keyboard.press("Tab")
    assert lit.all_text_contents() == [record.sentences[0].text]
    page.keyboard.press("Tab")
    assert lit.all_text_contents() == [record.sentences[2].text]
    page.locator(".sentence").first.hover()
    assert lit.all_text_contents() == [record.sentences[0].text]
    assert page.locator(".sentence .unsupported").all_text_contents() == ["14 million"]


def test_a_source_is_in_view_however_quickly_one_moves(show):
    page = show(render_page([far_apart()]))
    lit, sentences = page.locator(".document .lit"), page.locator(".sentence")
    for number in (0, 3, 1, 2, 0):
        point_at(page, sentences.nth(number))
        assert is_seen(lit)
    for number in (3, 0, 2, 1):  # The pointer rests on the first sentence meanwhile.
        page.keyboard.press("Tab")
        assert (lit.text_content(), is_seen(lit)) == (FACTS[number], True)
    assert is_seen(page.locator(".sheet > h2", has_text="0.txt"))
    sentences.nth(2).locator(".text").click()
    assert (lit.text_content(), is_seen(lit)) == (FACTS[2], True)


@pytest.mark.parametrize(("card_top", "sentence"), [(480, 0), (-140, 1)])
def test_a_card_that_is_half_on_screen_shows_its_first_and_last_passages(show, card_top, sentence):
    page = show(render_page([far_apart()] * 3))
    card = page.locator("article").nth(1)
    card.evaluate("(card, top) => scrollBy(0, card.getBoundingClientRect().top - top)", card_top)
    point_at(page, card.locator(".sentence").nth(sentence))
    assert is_seen(card.locator(".document .lit"))
    assert card.bounding_box()["y"] == pytest.approx(card_top, abs=1)


def test_keys_reach_a_second_source_enter_the_pane_and_come_back(show):
    page = show(with_two_sources())
    page.keyboard.press("Tab")
    assert (is_seen(mark(page, FACTS[3])), is_seen(mark(page, FACTS[0]))) == (True, False)
    page.keyboard.press("ArrowRight")
    assert is_seen(mark(page, FACTS[0]))
    page.keyboard.press("Enter")
    assert page.locator(":focus").text_content() == FACTS[0]
    # Page Down is animated, and what is left of the animation would move a passage that is shown meanwhile.
    page.locator(".sources").evaluate("pane => { pane.onscrollend = () => (window.rested = pane.scrollTop) }")
    page.keyboard.press("PageDown")
    page.wait_for_function("() => window.rested > 300")
    page.keyboard.press("Escape")
    assert page.locator(":focus").get_attribute("data-number") == "1"
    page.locator(".place").nth(1).hover()
    assert is_seen(mark(page, FACTS[0]))


def test_a_doubtful_sentence_stands_beside_its_nearest_passage(show):
    result, record = summarize(read("clean.txt"), SUMMARY, ["supported", "unsupported"])
    for device in (DESKTOP, PHONE):
        page = show(render_page([(result, record)]), device)
        assert page.locator("blockquote:visible").all_text_contents() == [record.sentences[2].text]
        assert page.locator(".doubtful blockquote").first.is_visible()


def test_on_a_phone_one_goes_to_a_passage_and_back(show):
    page = show(with_two_sources(), PHONE)
    page.locator(".place").first.tap()
    assert is_seen(mark(page, FACTS[3]))
    assert is_seen(page.locator(".sheet > h2", has_text="2.txt"))
    for go_back in (page.get_by_text("Back to sentence 1").tap, page.go_back):
        page.evaluate("scrollTo(0, document.body.scrollHeight)")
        last, button = mark(page, FACTS[3]).bounding_box(), page.locator(".back").bounding_box()
        assert last["y"] + last["height"] < button["y"]
        go_back()
        expect(page.locator(".sentence").first).to_be_focused()
        assert is_seen(page.locator(".text").first)
        assert not page.locator(".back").is_visible()
        page.locator(".place").first.tap()


@pytest.mark.parametrize("device", [DESKTOP, PHONE], ids=["desktop", "phone"])
def test_back_returns_to_the_index_and_a_passage_to_the_sentence_that_led_there(show, device):
    twice = summarize(FILLER + FACTS[0], [FACTS[0], "The bridge is shut."])
    page = show(render_page([far_apart(), twice]), device)
    page.locator("nav a").last.click()
    page.locator("#summary-2 .place").last.click()
    page.locator("#summary-2 .document mark").click()
    expect(page.locator("#summary-2-sentence-2")).to_be_focused()
    page.go_back()
    expect(page.locator("nav a").first).to_be_in_viewport()
    assert device is DESKTOP or small_targets(page) == []


def test_long_names_keep_what_tells_them_apart(show):
    names = [f"minutes-of-the-harbour-board-with-all-appendices-{end}.txt" for end in ("draft", "final")]
    documents = [Document(fact, name=name) for fact, name in zip(FACTS, names, strict=False)]
    page = show(render_page([summarize({"documents": documents}, FACTS[:2])]), PHONE)
    for name in page.locator(".sheet .name").all():
        assert name.evaluate("one => one.scrollWidth <= one.clientWidth && one.offsetWidth < 360")


def downloaded(button):
    with button.page.expect_download() as download:
        button.click()
    return download.value.path().read_text(encoding="utf-8")


def test_each_of_two_results_is_copied_and_downloaded_by_itself(show):
    pairs = [
        named(summarize(read(name), texts), name)
        for name, texts in [("chinese.txt", ["医院表示救护车不受影响。"]), ("clean.txt", SUMMARY)]
    ]
    page = show(render_page(pairs) + "<textarea></textarea>")
    for card, pair in zip(page.locator("article").all(), pairs, strict=True):
        card.get_by_role("button", name="Copy").click()
        page.locator("textarea").press("Control+a")
        page.locator("textarea").press("Control+v")
        assert page.locator("textarea").input_value() == render_markdown([pair])
        assert downloaded(card.get_by_text("Download Markdown")) == render_markdown([pair])
    saved = downloaded(card.get_by_text("Download page"))
    assert "医院" not in saved
    page = show(saved)
    page.keyboard.press("Tab")
    assert page.locator(".document .lit").all_text_contents() == [pairs[1][1].sentences[0].text]
    assert downloaded(page.get_by_text("Download Markdown")) == render_markdown(pairs[1:])


def test_on_a_phone_the_first_tap_opens_the_guidance(show):
    page = show(render_page([summarize(read("clean.txt"), SUMMARY[:1], guidance=SUMMARY[:1])]), PHONE)
    page.locator(".text").tap()
    assert page.locator("blockquote").is_visible()
    page.get_by_text("Guidance (1)").tap()
    assert page.locator(".guides p").is_visible()


def test_chinese_fits_a_phone(show):
    pair = summarize(read("chinese.txt") + "x" * 200, ["医院表示救护车不受影响。"])
    page = show(render_page([named(pair, "n" * 200 + ".txt")]), PHONE)
    assert page.locator(".document").get_attribute("lang") == "zh"
    assert page.evaluate("[...document.querySelectorAll('html, section')].every(e => e.scrollWidth <= 360)")
    assert page.locator(".sources").bounding_box()["y"] > page.locator(".sentence").bounding_box()["y"]


def test_paper_keeps_the_highlights_and_the_last_passage(show):
    page = show(render_page([far_apart()]), DESKTOP | {"color_scheme": "dark"})
    *_, last = pdfium.PdfDocument(page.pdf(print_background=False))
    assert FACTS[3] in last.get_textpage().get_text_range()
    assert (last.render(rev_byteorder=True).to_numpy()[..., :3] == (0xFD, 0xF3, 0xD0)).all(-1).sum() > 200


def test_markup_stays_text(show):
    page = show(with_markup_everywhere())
    assert page.locator(".document").inner_text().split() == read("markup.txt").split()
    assert page.locator(".text").text_content() == MARKUP
    assert (page.locator("script").count(), page.locator("img").count()) == (1, 0)


def test_a_notebook_keeps_its_own_style_and_the_frame_its_links(show):
    page = show("<h2>Notes</h2>" + Results([Result(*far_apart())] * 2)._repr_html_())
    frame = page.frame_locator("iframe")
    frame.locator("nav a").last.click()
    frame.locator("#summary-2 .place").first.click()
    assert is_seen(frame.locator(".document .lit"))
    assert downloaded(frame.get_by_text("Download Markdown").last) == render_markdown([far_apart()])
    assert page.evaluate("getComputedStyle(document.querySelector('h2')).textTransform") == "none"
