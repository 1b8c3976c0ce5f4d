from pathlib import Path

import pytest

from gistkit.tokenization.languages import can_read, detect_language, is_chinese, language_name

INPUTS = Path(__file__).parents[1] / "inputs"
FRENCH = "Le conseil municipal a voté mardi la fermeture du pont pendant neuf mois, après une inspection."


def read(name):
    return (INPUTS / name).read_text(encoding="utf-8")


@pytest.mark.parametrize(
    ("text", "code"),
    [
        (read("clean.txt"), "en"),
        (read("chinese.txt"), "zh"),
        (read("nepali.txt"), "ne"),
        (FRENCH, "fr"),
        (FRENCH.upper(), "fr"),
        ("Der Stadtrat hat am Dienstag beschlossen, die Brücke für neun Monate zu sperren.", "de"),
        ("El ayuntamiento votó el martes cerrar el puente durante nueve meses por las grietas.", "es"),
        ("市議会は火曜日、橋を九か月間閉鎖することを決めた。", "ja"),
        ("Городской совет решил закрыть мост на девять месяцев.", "ru"),
        ("=" * 100_000 + "\n" + read("chinese.txt"), "zh"),
    ],
    ids=lambda value: value[:8],
)
def test_detection(text, code):
    assert detect_language(text) == code
    assert can_read(["en"], text) == (code == "en")
    assert is_chinese(text) == (code == "zh")


@pytest.mark.parametrize(
    "text",
    [
        "bridge",
        "2024",
        read("upper-case.txt"),
        read("markup.txt"),
        "police arrest man , 34 , over fatal crash in cabo san lucas .",
        "Jose Mourinho, Sergio Aguero, Eden Hazard, Diego Costa, Cesc Fabregas",
        "Real Madrid beat Atletico Madrid 2-1 in La Liga",
        "<div class='x'><script>alert(1)</script></div> Bridge closes",
        "The sign said 大桥 in red paint.",
    ],
    ids=lambda value: value[:12],
)
def test_odd_english_is_not_refused(text):
    assert can_read(["en"], text)


def test_a_short_text_in_another_script_is_refused():
    assert not can_read(["en"], "大桥")
    assert not can_read(["en"], "पुल")
    assert not can_read(["zh"], "bridge")


def test_a_given_language_overrides_detection():
    assert can_read(["zh"], FRENCH, "zh-CN")
    assert can_read(["en"], FRENCH, "EN")
    assert not can_read(["en"], "The bridge is shut.", "fr")
    assert can_read(None, FRENCH)


def test_language_name():
    assert [language_name(code) for code in ("ne", "zh_TW", "kab")] == ["Nepali", "Chinese", "kab"]
