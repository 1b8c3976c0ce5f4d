import pytest
from reading.samples import document_of, skipped_in, written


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
