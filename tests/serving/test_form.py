"""The server's page, in a real browser."""

import pytest
from browsers import DESKTOP, PHONE, chromium, is_seen
from pages import MARKUP
from playwright.sync_api import expect
from tiny.bases import RECORDS

from gistkit.serving import Rules

pytestmark = pytest.mark.slow

TEXT = "The bridge shut on Monday. Ferries sail hourly. Tolls begin soon. Oysters breed on the reef."
DROP = """([name, text]) => {
    const dataTransfer = new DataTransfer();
    dataTransfer.items.add(new File([text], name));
    document.body.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true, cancelable: true }));
}"""
expect.set_options(timeout=60_000)


@pytest.fixture(scope="module")
def browser():
    with chromium() as browser:
        yield browser


@pytest.fixture(params=[DESKTOP, PHONE], ids=["desktop", "phone"])
def visit(browser, request):
    """Opens a server's page, which must raise no error, fit the screen and ask for nothing elsewhere."""
    page, faults = browser.new_page(**request.param), []

    def opened(served):
        page.on("pageerror", lambda error: faults.append(error))
        page.on("request", lambda asked: asked.url.startswith(served.url) or faults.append(asked.url))
        page.goto(served.url)
        return page

    yield opened
    assert faults == []
    assert page.evaluate("document.documentElement.scrollWidth") <= request.param["viewport"]["width"]
    page.close()


def test_paste_wait_and_steer(serve, visit):
    served = serve("guided_moe")
    page = visit(served)
    page.get_by_label("Text", exact=True).fill(RECORDS[0]["document"])
    served.open.clear()
    page.locator("#go").click()
    expect(page.locator("#status")).to_contain_text("Summarizing… ")
    served.open.set()
    last = page.locator(".pick").last
    last.click()
    assert is_seen(page.locator("#steer"))
    page.locator("#steer").click()
    expect(page.locator(".guides p")).to_have_text([last.text_content()])
    expect(last).to_be_checked()
    last.press(" ")
    expect(last).not_to_be_checked()


def test_drop_files_ask_and_pick_for_an_extractor(serve, visit):
    page = visit(serve(extractor="query_sim"))
    page.evaluate(DROP, [f"{MARKUP.replace('/', '')}.txt", MARKUP])
    page.locator("#chooser").set_input_files({"name": "news.md", "mimeType": "", "buffer": TEXT.encode()})
    page.get_by_label("Question").fill("Where do oysters breed?")
    page.locator("#go").click()
    expect(page.locator(".sentence", has_text="Oysters").locator(".place")).to_have_text("news.md")
    assert (page.locator("#files li").count(), page.locator("img").count()) == (2, 0)
    page.locator(".pick", has_text="Tolls").click()
    page.locator("#steer").click()
    expect(page.locator(".query")).to_contain_text("Where do oysters breed? Tolls begin soon.")


def test_check_a_summary_past_each_error(serve, visit):
    served = serve(rules=Rules(key="sesame", max_megabytes=1))
    page = visit(served)

    def refused(cause):
        page.locator("#go").click()
        expect(page.get_by_role("alert")).to_contain_text(cause)
        assert is_seen(page.get_by_role("alert"))

    page.get_by_label("key").fill("wrong")
    refused("Paste a text")
    page.get_by_label("Text", exact=True).fill(TEXT)
    refused("not the server's key")
    page.get_by_label("key").fill("sesame")
    for name, size, cause in (
        ("scan.png", 1, "scan.png is a picture"),
        ("big.txt", 2 << 20, "limit of 1 MB"),
    ):
        page.evaluate(DROP, [name, "x" * size])
        refused(cause)
        page.get_by_label(f"Remove {name}").click()
    page.get_by_label("Check a summary").check()
    page.get_by_label("Summary to check").fill("Ferries sail hourly. The bridge never shut.")
    page.locator("#go").click()
    expect(page.locator(".tally")).to_have_text("1 doubtful · 1 supported")
    expect(page.locator(".nearest blockquote")).to_have_text("The bridge shut on Monday.")
    served.close()
    refused("does not answer")
