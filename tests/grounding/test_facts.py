import pytest

from gistkit.grounding.tracing import Tracer
from gistkit.tokenization.sentences import split_sentences


def unsupported(source, summary):
    return Tracer(split_sentences(source)).trace(summary)["unsupported"]


@pytest.mark.parametrize(
    ("source", "summary"),
    [
        ("It shuts for nine months.", "It shuts for 9 months."),
        ("It carries 18,000 cars.", "It carries 18000 cars."),
        ("It costs $13.2m in all.", "It costs $13.2 million."),
        ("THE MILL STREET BRIDGE SHUT.", "The Mill Street bridge shut."),
        ("the mill street bridge shut .", "The Mill Street bridge shut."),
        ("The plan of Ruiz failed.", "Ruiz's plan failed."),
        ("The bridge will shut.", "Officials say the bridge will shut."),
        ("The bridge will shut, said Ruiz.", "The bridge will shut, said Ana Ruiz."),
        ("It opens on Jan. 14.", "It opens on January 14."),
        ("Aid came from the United Nations today.", "Aid came from the UN today."),
        ("They fled Syria by boat.", "The Syrians fled by boat."),
        ("The council will shut the old bridge.", "Council Will Shut The Old Bridge"),
        ("The bridge will shut.", "It is one bridge that will shut."),
        ("大桥封闭九个月，每天有1.8万辆车。", "大桥封闭9个月，每天有18000辆车。"),
        ("大桥封闭了。", "一座大桥封闭了。"),
    ],
)
def test_other_spellings_are_supported(source, summary):
    assert unsupported(source, summary) == []


@pytest.mark.parametrize(
    ("source", "summary", "flags"),
    [
        ("It shuts for nine months.", "It shuts for ten months.", ["ten"]),
        ("It carries 18,000 cars.", "It carries 18 cars.", ["18"]),
        ("It costs $13.2 million.", "It costs $13.2 billion.", ["13.2 billion"]),
        ("It shut on Tuesday.", "It shut on Friday in Leeds.", ["Friday", "Leeds"]),
        ("it shut on tuesday .", "It shut on Friday.", ["Friday"]),
        ("The mayor, Ana Ruiz, resigned.", "The mayor, Eva Ruiz, resigned.", ["Eva Ruiz"]),
        ("The mayor, Ana Ruiz, resigned.", "The mayor, Ana Cole, resigned.", ["Ana Cole"]),
        ("We met Ruiz. Ruiz resigned as mayor today.", "Cole resigned as mayor today.", ["Cole"]),
        ("Fire hit 12 homes and killed 3 people.", "Fire hit 3 homes and killed 3 people.", ["3"]),
        ("大桥封闭九个月，耗资1320万美元。", "大桥封闭八个月，耗资1320亿美元。", ["八", "1320亿"]),
    ],
)
def test_changed_facts_are_flagged(source, summary, flags):
    assert unsupported(source, summary) == flags
