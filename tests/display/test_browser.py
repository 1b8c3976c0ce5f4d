"""The result page, in a real browser."""

import pypdfium2 as pdfium
import pytest
from browsers import DESKTOP, PHONE, chromium, is_seen
from pages import MARKUP, SUMMARY, named, read, summarize, with_markup_everywhere

from gistkit.display import Result, Results, render_page
from gistkit.records import Document

pytestmark = pytest.mark.slow

FILLER = "Rain fell.\n\n" * 60
FACTS = ["The bridge shut.", "Ferries sail hourly.", "Tolls begin soon.", "Oysters breed there."]


@pytest.fixture(scope="module")
def show():
    with chromium() as browser:
        errors = []

        def opened(content, device=DESKTOP):
            for context in browser.contexts:
                context.close()
            page = browser.new_page(**device)
            page.on("pageerror", lambda error: errors.append(error))
            page.set_content(content)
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
    page.keyboard.press("PageDown")
    page.wait_for_function("() => document.querySelector('.sources').scrollTop > 300")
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
    page.get_by_text("Back to sentence 1").tap()
    assert is_seen(page.locator(".text").first)
    assert not page.locator(".back").is_visible()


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
    assert page.locator(".document").text_content() == read("markup.txt")
    assert page.locator(".text").text_content() == MARKUP
    assert (page.locator("script").count(), page.locator("img").count()) == (1, 0)


def test_a_notebook_keeps_its_own_style_and_the_frame_its_links(show):
    page = show("<h2>Notes</h2>" + Results([Result(*far_apart())] * 2)._repr_html_())
    frame = page.frame_locator("iframe")
    frame.locator("nav a").last.click()
    frame.locator("#summary-2 .place").first.click()
    assert is_seen(frame.locator(".document .lit"))
    assert page.evaluate("getComputedStyle(document.querySelector('h2')).textTransform") == "none"
