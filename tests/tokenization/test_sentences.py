import textwrap
from itertools import pairwise
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from gistkit.tokenization.sentences import Sentence, clean_text, ends_sentence, split_sentences, with_stop
from gistkit.tokenization.words import count_words, has_word

INPUTS = Path(__file__).parents[1] / "inputs"


def read(name, encoding="utf-8"):
    return (INPUTS / name).read_bytes().decode(encoding)


def split(text):
    return [sentence.text for sentence in split_sentences(text)]


@pytest.mark.parametrize(
    ("name", "count"),
    [
        ("clean.txt", 13),
        ("upper-case.txt", 13),
        ("markup.txt", 14),
        ("chinese.txt", 11),
        ("chinese-ascii-stops.txt", 11),
        ("nepali.txt", 5),
        ("one-word.txt", 1),
    ],
)
def test_sample_inputs(name, count):
    assert len(split(read(name))) == count


def test_encodings_and_line_ends_change_nothing():
    clean = split(read("clean.txt"))
    assert split(read("hard-wrapped-crlf.txt")) == clean
    assert split(read("notepad-utf16.txt", "utf-16-le")) == clean


@pytest.mark.parametrize("name", ["clean.txt", "upper-case.txt"])
@pytest.mark.parametrize("gap", ["\n", "\n\n"])
def test_wrapping_at_any_width_changes_nothing(name, gap):
    paragraphs = read(name).split("\n\n")
    for width in range(30, 125):
        assert split(gap.join(textwrap.fill(text, width) for text in paragraphs)) == split(read(name)), width


def test_wrapped_chinese_gains_no_spaces():
    paragraphs = read("chinese.txt").split()
    wrapped = "\n\n".join("\n".join(text[i : i + 25] for i in range(0, len(text), 25)) for text in paragraphs)
    assert split(wrapped) == split(read("chinese.txt"))


@pytest.mark.parametrize(
    ("separator", "sentences"),
    [
        (" ", ["(CNN)Share, and it grows.", "That is an adage."]),
        (" ", ["See Vol. 3 or approx. 5 others by Dr. J. Lee.", "15 came in 2014.", "He said no."]),
        (" ", ['"Go home!" he said.', '"It is late.', 'We are shut."', "She left."]),
        (" ", ["Open report.PDF or cnn.com now.", "It is short."]),
        (
            " ",
            ["mr. li of the u.s. army said so .", "why ?", "it opens in may .", "` no way . '", "5 left ."],
        ),
        (" ", ["It shuts until May.", "Repairs worry me.", '"He fell ill."', "Sens. Lee and Kim said no."]),
        (
            " ",
            [
                "Two remain: 1) fuel; and 2) trade.",
                "Talks go on.",
                "• A man left.",
                "• So did Russia.",
                "Why?",
            ],
        ),
        (" ", ["(It costs $795.", "And it is cotton.)", "He won (really!) and left (at 5 p.m.), they say."]),
        (" ", ["It fell at 9 a.m. (5 a.m. ET) or 6 p.m. Friday.", "We left at 7 p.m.", "Nobody came."]),
        (" ", ['" Now! "', "He spun the dial."]),
        ("", ["他说：“好。”", "3月开工。", "长1.8米.", "4路停运!", "《好！》是书名。"]),
        ("\n", ["Grad A: So we {disfmarker}", "Grad B: uh , right ,", "PhD C: OK ."]),
        ("\n", ["Bridge To Close", "The council voted to close it for nine months."]),
        ("\n", ["# Plans", "work starts soon"]),
        ("\n", ["Bring:", "- a coat", "- some food", "1. First item.", "2. second item"]),
        (
            "\n",
            [
                "Council votes to close the Mill Street bridge for months",
                "Repairs will cost the city a fortune",
            ],
        ),
        ("\n", ["He moved to the U.S.", "Police found him."]),
        ("\n", ["美国加州枪击事件死亡人数升至11人", "美国洛杉矶枪击事件有中国公民遇难"]),
    ],
)
def test_boundaries(separator, sentences):
    assert split(separator.join(sentences)) == sentences


def test_stray_newlines_inside_prose():
    long = "It was dark. " * 12
    text = (
        f"{long}He had\nto go.\n{long}She saw a ring of\nlights.\n"
        "The two of them walked slowly down the ramp behind\nRetief.\nHe met Mr.\nMagnan."
    )
    assert [s for s in split(text) if s != "It was dark."] == [
        "He had to go.",
        "She saw a ring of lights.",
        "The two of them walked slowly down the ramp behind Retief.",
        "He met Mr. Magnan.",
    ]


@pytest.mark.parametrize("ruler", ["=" * 100_000 + "\n", "=" * 100_000, "-----\n", "* * *\n\n"], ids=len)
def test_rulers_are_dropped(ruler):
    assert split_sentences(ruler + "It shut.", 2) == [Sentence("It shut.", 2, len(ruler), len(ruler) + 8)]


def test_text_is_cleaned_but_offsets_are_not():
    text = "\ufeffThe  cafe\u0301\u200b\r\nshut\x00\ud800.  Go."
    assert split_sentences(text) == [Sentence("The café shut.", 0, 1, 21), Sentence("Go.", 0, 23, 26)]


@pytest.mark.parametrize(
    "text",
    [read("no-punctuation.txt"), "x" * 20_000, "桥" * 5_000, "ab " * 5_000, "a" + "\u0301" * 5_000],
    ids=len,
)
def test_run_ons_are_cut_into_bounded_pieces(text):
    pieces = split(text)
    assert pieces
    assert all(len(piece) <= 600 and count_words(piece) <= 160 for piece in pieces)
    if "\u0301" not in text:
        assert "".join("".join(pieces).split()) == "".join(text.split())


def test_a_long_sentence_stays_whole_up_to_the_limit():
    assert len(split("word " * 79 + "end.")) == 1
    assert [count_words(s) for s in split("word " * 29 + "pause, " + "word " * 59 + "end.")] == [30, 60]


def test_a_long_line_is_split_evenly_throughout():
    assert split("Dr. Lee left on Jan. 5 by bus. " * 500) == ["Dr. Lee left on Jan. 5 by bus."] * 500


PIECES = st.sampled_from(
    [*"ab A1.!?\"'”。桥\n\r\t\u200b\u0301\ud800\x1c-(", "Mr.", " . ", "\n\n", "word " * 50]
)


@settings(derandomize=True, deadline=None, max_examples=300)
@given(st.lists(PIECES, max_size=40).map("".join) | st.text())
def test_offsets_slice_the_text_and_no_word_is_lost(text):
    sentences = split_sentences(text)
    for sentence in sentences:
        assert sentence.text == clean_text(text[sentence.start : sentence.end])
        assert has_word(sentence.text)
    edges = [0, *(edge for s in sentences for edge in (s.start, s.end)), len(text)]
    assert edges == sorted(edges)
    assert not any(has_word(text[a:b]) for a, b in list(pairwise(edges))[::2])


@pytest.mark.parametrize(
    "text", ["It shut.", 'He said "go!"', "封闭。”", "छ।", "it shut . ''", "In the U.S.", "No."]
)
def test_ends_sentence(text):
    assert ends_sentence(text)


@pytest.mark.parametrize(
    "text", ["", "It shut", "It shut,", "He met Mr.", "On JAN.", "By George W.", "封闭，"]
)
def test_does_not_end_sentence(text):
    assert not ends_sentence(text)


@pytest.mark.parametrize(
    ("text", "stop"),
    [
        ("It shut", "."),
        ("It shut!", ""),
        ("It is run by Acme Inc.", ""),
        ("桥关了", "。"),
        ("他说“关了”", "。"),
    ],
)
def test_a_stop_is_added_once_and_in_the_texts_script(text, stop):
    assert with_stop(text) == text + stop


def test_terminal_colours_are_no_part_of_a_sentence():
    text = "\x1b[1;32mIt shut \x1b[4mtoday\x1b[0m.\x1b[0m Repairs start soon.\x1b[0m"
    sentences = split_sentences(text)
    assert [s.text for s in sentences] == ["It shut today.", "Repairs start soon."]
    assert [clean_text(text[s.start : s.end]) for s in sentences] == [s.text for s in sentences]


def test_a_wrap_at_a_hyphen_adds_no_space():
    assert split("The well-\r\nknown bridge is 95-\nyears old.") == ["The well-known bridge is 95-years old."]


@pytest.mark.parametrize("inside", ["#.## percent", "$ #.# billion", "a .### average", "no. # seed"])
@pytest.mark.parametrize("end", [" .", ""])
def test_a_masked_number_ends_no_sentence(inside, end):
    assert split(text := f"the report named {inside} on monday{end}") == [text]


@pytest.mark.parametrize("inside", ["yahoo! inc.", "acme plc.", "intl. trade", "yakima , wash."])
def test_in_a_tokenized_corpus_only_a_stop_apart_ends_a_sentence(inside):
    sentences = [f"the report named {inside} on monday .", "shares fell ."]
    assert split(" ".join(sentences)) == sentences
