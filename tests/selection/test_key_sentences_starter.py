"""The bundled starter, on its real base."""

from pathlib import Path

import pytest

from gistkit.modeling.budgets import summary_text
from gistkit.records import parse_record
from gistkit.selection import load_extractor
from gistkit.starters import starter_folder

INPUTS = Path(__file__).parents[1] / "inputs"
CLEAN = (INPUTS / "clean.txt").read_text(encoding="utf-8")
NEWS = "A bus driver was jailed for six years on Monday after a crash that killed two children in Leeds."


@pytest.fixture(scope="module")
def select():
    return load_extractor("key-sentences", device="cpu")


def test_it_is_at_most_4_mb():
    assert 0 < sum(file.stat().st_size for file in starter_folder("key-sentences").iterdir()) <= 4e6


@pytest.mark.slow
def test_it_passes_over_a_byline_and_a_prompt_above_an_article(select):
    start = "By a staff reporter for the online desk. Scroll down for the video of this story."
    record = parse_record(f"{start} {CLEAN}")
    summary = summary_text(record, select(record).chosen)
    assert summary.startswith("The city council voted on Tuesday")


@pytest.mark.slow
def test_case_changes_no_score(select):
    upper = parse_record((INPUTS / "upper-case.txt").read_text(encoding="utf-8"))
    assert select(upper).scores == pytest.approx(select(parse_record(CLEAN)).scores, abs=1e-4)


@pytest.mark.slow
def test_it_finds_news_that_lies_far_beyond_its_window(select):
    chatter = " ".join(f"Click here to see picture number {n} of the gallery." for n in range(100, 250))
    record = parse_record(f"{chatter} {NEWS}")
    assert NEWS in summary_text(record, select(record).chosen)


@pytest.mark.slow
def test_it_refuses_what_it_cannot_read(select):
    with pytest.raises(ValueError, match="reads only English"):
        select(parse_record((INPUTS / "nepali.txt").read_text(encoding="utf-8")))
