"""The server's page, in a real browser."""

import threading

import pytest
from browsers import DESKTOP, PHONE, chromium, firefox, is_seen, small_targets
from pages import INPUTS, MARKUP
from playwright.sync_api import expect
from tiny.bases import RECORDS
from tiny.writers import chat_server, completion

from gistkit.modeling.progress import report
from gistkit.serving import Rules

pytestmark = [pytest.mark.slow, pytest.mark.browser]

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
        page.on(
            "request",
            lambda asked: asked.url.removeprefix("blob:").startswith(served.url) or faults.append(asked.url),
        )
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
    expect(page.locator(".sentence", has_text="Tolls")).to_be_visible()
    expect(page.locator(".query span")).to_have_text("Where do oysters breed?")

    page.reload()
    expect(page.locator(".pick", has_text="Tolls")).to_be_checked()
    expect(page.get_by_label("Question")).to_have_value("Where do oysters breed?")
    expect(page.locator("#outdated")).to_be_hidden()
    page.get_by_role("button", name="Remove").first.click()
    expect(page.locator("#outdated")).to_be_visible()
    page.locator("#go").click()
    expect(page.locator(".sheet > h2")).to_have_text(["news.md"])


def test_picks_in_a_thread_are_covered_or_named(serve, visit):
    page = visit(serve(None, extractor=None, method="extractive"))
    page.locator("#chooser").set_input_files(INPUTS / "threads/outlook.txt")
    page.locator("#go").click()
    for words in ("Tuesday 12 May", "5,300"):
        page.locator(".pick", has_text=words).click()
    page.get_by_label("Length").fill("30")
    page.locator("#steer").click()
    expect(page.locator(".uncovered").last).to_contain_text("5,300")
    expect(page.locator(".text").first).to_contain_text("Friday 22 May")
    expect(page.locator(".tally.incomplete:visible")).to_contain_text("not covered")
    page.get_by_text("Skip the source").press("Enter")
    page.keyboard.press("Tab")
    expect(page.locator("#clear")).to_be_focused()
    assert page.viewport_size["width"] > 400 or small_targets(page) == []


def test_a_draft_shows_and_typing_does_not_stop_the_run(serve, visit, monkeypatch):
    served, finish = serve(), threading.Event()
    run = served.service.router.run

    def drafting(*arguments, **options):
        report("Writing", "The <b>bridge")
        assert finish.wait(60)
        return run(*arguments, **options)

    monkeypatch.setattr(served.service.router, "run", drafting)
    page = visit(served)
    text = page.get_by_label("Text", exact=True)
    text.fill(TEXT)
    page.locator("#go").click()
    expect(page.locator("#draft p")).to_have_text("The <b>bridge")
    text.fill("Rain fell all day.")
    finish.set()
    expect(page.locator(".text").first).to_have_text("The bridge shut on Monday.")
    expect(text).to_be_focused()
    page.reload()
    expect(page.locator("#outdated")).to_be_visible()
    expect(text).to_have_value("Rain fell all day.")
    page.evaluate(DROP, ["big.txt", "x" * (4 << 20)])
    page.reload()
    expect(page.get_by_role("alert")).to_contain_text("too large to keep")


def test_sections_and_a_language_are_chosen_and_the_page_is_taken_away(serve, visit, monkeypatch):
    def answer(prompt):
        return completion("Ferries sail hourly." if len(seen) == 1 else "NONE")

    with chat_server(answer) as (url, seen):
        monkeypatch.setattr("gistkit.writing.endpoint.AT_ONCE", 1)
        monkeypatch.setenv("GISTKIT_ENDPOINT", url)
        page = visit(serve(None, extractor=None, rules=Rules(key="sesame")))
        page.get_by_label("Text", exact=True).fill(TEXT)
        page.get_by_label("key").fill("sesame")
        page.get_by_label("Sections").select_option("status")
        page.get_by_label("language").select_option(label="French")
        page.locator("#go").click()
        expect(page.locator(".summary h3")).to_have_text(["Request", "Outcome", "Next step"])
    assert "French" in seen[0]["prompt"]
    with page.expect_download() as download:
        page.get_by_text("Download page").click()
    saved = download.value.path().read_text(encoding="utf-8")
    assert [part in saved for part in ("Oysters", "<form", 'role="checkbox"', "sesame")] == [
        True,
        False,
        False,
        False,
    ]
    page.reload()
    assert "sesame" not in page.evaluate("JSON.stringify(sessionStorage)")


def test_firefox_summarizes_two_files_keeps_them_and_copies(serve, tmp_path):
    served = serve()
    with firefox(tmp_path) as send:

        def find(selector):
            [element] = send("FindElement", using="css selector", value=selector).values()
            return element

        send("SetWindowRect", width=1200, height=1400)
        send("Navigate", url=served.url)
        files = "\n".join(str(INPUTS / name) for name in ("one-sentence.txt", "meaning/code-and-table.md"))
        send("ElementSendKeys", id=find("#chooser"), text=files)
        send("ElementClick", id=find("#go"))
        find("article")
        send("Refresh")
        assert send("GetElementText", id=find("pre")) == "make publish VERSION=2.1"
        assert "code-and-table.md" in send("GetElementText", id=find("#files"))
        send("ElementClick", id=find(".place"))
        assert send("GetElementText", id=find(".document .lit:focus")) == send(
            "GetElementText", id=find(".text")
        )
        send("ElementClick", id=find("[data-take=copy]"))
        send("ElementSendKeys", id=find("[name=text]"), text="\ue009v")  # Control+V
        pasted = send("GetElementProperty", id=find("[name=text]"), name="value")
        assert pasted.startswith("# Summary of one-sentence.txt and code-and-table.md\n")
        send("ElementClick", id=find("[data-take=markdown]"))
        send("Refresh")
        assert [file.read_text(encoding="utf-8") for file in tmp_path.glob("summary*.md")] == [pasted]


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
        ("bad.docx", 1, "bad.docx "),
        ("big.txt", 2 << 20, "limit of 1 MB"),
    ):
        page.evaluate(DROP, [name, "x" * size])
        refused(cause)
        page.get_by_label(f"Remove {name}").click()
    page.get_by_label("Length").fill("0")
    page.get_by_label("Check a summary").check()
    page.get_by_label("Summary to check").fill("Ferries sail every hour. The bridge never shut.")
    page.locator("#go").click()
    expect(page.locator("article .tally")).to_have_text("1 doubtful · 1 supported")
    expect(page.locator(".nearest blockquote")).to_have_text("The bridge shut on Monday.")
    served.close()
    refused("does not answer")
