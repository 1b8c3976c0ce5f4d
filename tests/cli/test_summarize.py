import io
import json
import sys
from pathlib import Path

import docx
import pytest
from reading.samples import PICTURE, line, pdf

from gistkit.tokenization.words import count_words

INPUTS = Path(__file__).parents[1] / "inputs"
CLEAN = INPUTS / "clean.txt"
FIRST = CLEAN.read_text(encoding="utf-8").split(". ")[0] + "."


def test_the_summary_alone_goes_to_stdout(gistkit, lead):
    assert gistkit("summarize", CLEAN, *lead, "--sentences", 1) == (0, FIRST + "\n", "")


def test_standard_input(gistkit, lead, monkeypatch):
    monkeypatch.setattr(
        sys, "stdin", io.TextIOWrapper(io.BytesIO((INPUTS / "notepad-utf16.txt").read_bytes()))
    )
    assert gistkit("summarize", "-", *lead, "--sentences", 1).out == FIRST + "\n"


@pytest.mark.parametrize(
    ("model_type", "method"),
    [("guided_moe", "abstractive"), ("bert_ext", "extractive"), ("seq_copy", "headline")],
)
def test_the_method_follows_the_model(gistkit, folder_of, model_type, method):
    options = ("--model", folder_of(model_type), "--extractor", "lead", "--max-words", 30)
    done = gistkit("summarize", CLEAN, *options, "--json")
    result = json.loads(done.out)
    assert (done.code, result["method"], result["files"]) == (0, method, [str(CLEAN)])
    assert 0 < count_words(result["summary_text"]) <= 30


def test_a_folder_gives_one_summary_whose_sources_name_their_files(gistkit, lead):
    Path("news").mkdir()
    Path("news/1.md").write_text("# Storm\n\nA storm cut the **power** to nine villages overnight.")
    word = docx.Document()
    word.add_paragraph("Crews expect to restore the supply by Friday.")
    word.save("news/2.docx")
    result = json.loads(gistkit("summarize", "news", *lead, "--json").out)
    assert result["files"] == [str(Path("news/1.md")), str(Path("news/2.docx"))]
    texts = [Path("news/1.md").read_text(), result["texts"][1]]
    sources = [sentence["sources"][0] for sentence in result["sentences"]]
    assert [texts[s["document"]][s["start"] : s["end"]] for s in sources][-2:] == [
        "A storm cut the **power** to nine villages overnight.",
        "Crews expect to restore the supply by Friday.",
    ]


def test_the_terminal_names_each_sentence_s_file_and_page(gistkit, lead):
    Path("a.pdf").write_bytes(pdf(line("The ramp shut in May.", 400), line("It opens in June.", 300)))
    Path("b.txt").write_text("Shops get a rebate.")
    assert gistkit("summarize", "a.pdf", *lead).err == (
        "From a.pdf, page 1: sentence 1\nFrom a.pdf, page 2: sentence 2\n"
    )
    assert "From b.txt: sentence " in gistkit("summarize", "b.txt", "a.pdf", *lead).err
    result = json.loads(gistkit("summarize", "a.pdf", *lead, "--json").out)
    assert [sentence["sources"][0]["page"] for sentence in result["sentences"]] == [1, 2]


def test_what_was_skipped_is_in_a_notice_and_in_the_result(gistkit, lead):
    Path("in").mkdir()
    Path("in/a.pdf").write_bytes(pdf(line("The ramp shut in May.", 400), PICTURE))
    Path("in/b.docx").write_text("Not a Word file.")
    done = gistkit("summarize", "in", *lead, "--json")
    skipped = json.loads(done.out)["skipped"]
    assert [(one["file"], one["part"]) for one in skipped] == [
        (str(Path("in/a.pdf")), "the pictures on page 2"),
        ("in", "b.docx"),
    ]
    assert done.code == 0
    assert all(f"Skipped {one['part']} in {one['file']}: {one['reason']}." in done.err for one in skipped)


def test_each_file_gets_a_summary_though_one_is_bad(gistkit, lead):
    Path("empty.txt").touch()
    done = gistkit("summarize", CLEAN, "empty.txt", INPUTS / "one-word.txt", *lead, "--each", "--json")
    assert [Path(json.loads(line)["id"]).name for line in done.out.splitlines()] == [
        "clean.txt",
        "one-word.txt",
    ]
    assert (done.code, done.err) == (1, "Error: empty.txt is empty: it holds no text.\n")


def test_the_page_holds_the_summary_and_the_scores(gistkit, lead):
    done = gistkit("summarize", CLEAN, *lead, "--sentences", 1, "--scores", "--html", "pages/a.html")
    page = Path("pages/a.html").read_text(encoding="utf-8")
    assert done.out == FIRST + "\n"
    assert f'data-opens="1"><span id="summary-1-at-0-0"></span>{FIRST}</mark>' in page
    assert page.count('title="score') == len(done.err.splitlines()) == 13


def test_marks_stay_text_in_a_terminal(gistkit, lead):
    Path("a.txt").write_text("[bold red]The <b>bridge</b>[/] shut\x1b]0;title\x07 today.")
    assert gistkit("summarize", "a.txt", *lead).out == "[bold red]The <b>bridge</b>[/] shut]0;title today.\n"
    assert gistkit("summarize", "\x1b[2J.txt").err == "Error: The file \\x1b[2J.txt does not exist.\n"


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["gone.txt"], "gone.txt does not exist"),
        (["empty.txt"], "empty.txt is empty"),
        (["photo.png"], "photo.png is not a readable picture"),
        (["a.txt", "--html", "./a.txt"], "would overwrite a.txt"),
        (["a.txt", "--query", " "], "--query is blank"),
        (["a.txt", "--model", "nonesuch"], "Unknown model 'nonesuch'"),
        (["a.txt", "--method", "extractive", "--extractor", "matchsum"], "needs training"),
        (["a.txt", "--precision", "int3"], "Unknown precision 'int3'"),
        (["a.txt", "--device", "abacus"], "'abacus' cannot be used"),
    ],
)
def test_a_refusal_is_one_message_and_exit_code_2(gistkit, arguments, message):
    Path("a.txt").write_text("It shut. It opens in May.")
    Path("photo.png").write_bytes(b"\x89PNG\r\n")
    Path("empty.txt").touch()
    done = gistkit("summarize", *arguments)
    assert (done.code, done.out, done.err.count("\n")) == (2, "", 1)
    assert message in done.err
    assert Path("a.txt").read_text() == "It shut. It opens in May."


def test_a_failed_download_is_one_message(gistkit, monkeypatch):
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", True)
    done = gistkit("summarize", CLEAN, "--model", "nobody/nothing")
    assert (done.code, done.out, done.err.count("\n")) == (2, "", 1)
    assert "nobody/nothing" in done.err


def test_an_extractive_page_has_scores_unasked(gistkit, lead):
    done = gistkit("summarize", CLEAN, *lead, "--method", "extractive", "--html", "a.html")
    assert (Path("a.html").read_text(encoding="utf-8").count('title="score'), done.err) == (13, "")
