import pytest
from reading.samples import blocks_of, document_of, skipped_in, written


def cues(suffix, *texts):
    if suffix == "srt":
        return "".join(f"{n}\n00:00:0{n},000 --> 00:00:0{n},900\n{t}\n\n" for n, t in enumerate(texts, 1))
    blocks = (f"a-{n}/0\n00:0{n}.000 --> 00:0{n}.900 align:start\n{t}\n\n" for n, t in enumerate(texts, 1))
    return "WEBVTT\n\nNOTE Made on Monday\n\n" + "".join(blocks)


@pytest.mark.parametrize("suffix", ["srt", "vtt"])
@pytest.mark.parametrize(
    ("texts", "text", "kind"),
    [
        (["<i>It</i> shut", "[Music]", "in\n1999"], "It shut in 1999", None),
        (["it shut", "it shut\non Monday", "on Monday\nat six"], "it shut on Monday at six", None),
        (
            ["Ann Lee: It shut", "Ann Lee: in May.", "Bo: Why", "then?"],
            "Ann Lee: It shut in May.\nBo: Why then?",
            "conversation",
        ),
        (["- Shut?\n- Yes."], "Shut?\nYes.", None),
        (["It shut.", "Note: it opens."], "It shut. Note: it opens.", None),
        (["大桥周二", "封闭。"], "大桥周二封闭。", None),
    ],
    ids=["marks", "roll-up", "names", "dashes", "no name", "Chinese"],
)
def test_captions(tmp_path, suffix, texts, text, kind):
    document = document_of(written(tmp_path / f"a.{suffix}", cues(suffix, *texts)))
    assert (document.text, document.kind, document.skipped) == (text, kind, ())


def test_voices_become_speakers(tmp_path):
    text = cues("vtt", "<v Ann Lee>Is 3 &lt; 4</v>", "<v.loud Ann Lee>so?</v> <v Bo>It<00:02.500><c> is.</c>")
    document = document_of(written(tmp_path / "a.vtt", text.replace("\n", "\r\n").encode("utf-8-sig")))
    assert (document.text, document.kind) == ("Ann Lee: Is 3 < 4 so?\nBo: It is.", "conversation")


def test_a_broken_cue_is_named(tmp_path):
    assert skipped_in(written(tmp_path / "a.vtt", cues("vtt", "One.", "Two.").replace("00:02.000", "?"))) == [
        "1 cue"
    ]


@pytest.mark.parametrize("suffix", ["srt", "vtt"])
@pytest.mark.parametrize(
    ("texts", "turns"),
    [
        (["It shut", "in May.", "It opens."], [("It shut in May.", None, 1), ("It opens.", None, 3)]),
        (
            ["ann: No.", "bo: No.", "bo: No.", "Why?"],
            [("No.", "ann", 1), ("No.", "bo", 2), ("No.", "bo", 3), ("Why?", None, 4)],
        ),
        (["four", "four", "seven"], [("four four seven", None, 1)]),
        (
            ["ANN:\nI say", "just this: no.", "Never.", "Not once.", "Jan de Vries: Yes."],
            [
                ("I say just this: no.", "ANN", 1),
                ("Never.", "ANN", 3),
                ("Not once.", "ANN", 4),
                ("Yes.", "Jan de Vries", 5),
            ],
        ),
    ],
    ids=["sentences", "a cue without a name", "repeated words", "names at each change"],
)
def test_turns(tmp_path, suffix, texts, turns):
    document = document_of(written(tmp_path / f"a.{suffix}", cues(suffix, *texts)))
    assert blocks_of(document, "speaker", "time") == [
        ("turn", text, who, f"0:00:0{n}") for text, who, n in turns
    ]


@pytest.mark.parametrize("suffix", ["srt", "vtt"])
def test_blank_lines_within_a_cue_lose_nothing(tmp_path, suffix):
    document = document_of(
        written(tmp_path / f"a.{suffix}", cues(suffix, "\nOne.", "Two\n\nthree.", "", "Four."))
    )
    assert (document.text, document.skipped) == ("One. Two three. Four.", ())
