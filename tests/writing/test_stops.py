import pytest

from gistkit.writing.stops import fix_punctuation

SOURCE = 'The tagger used by the parser failed. "We are sorry." Staff left. "Go," Council said. eBay fell.'


@pytest.mark.parametrize(
    ("written", "mended"),
    [
        ("The tagger used by. the parser failed.", "The tagger used by the parser failed."),
        ('"We are sorry" Staff left.', '"We are sorry." Staff left.'),
        ('"Go" Council said.', '"Go" Council said.'),
        ("Staff left. eBay fell.", "Staff left. eBay fell."),
    ],
)
def test_stops_follow_the_source(written, mended):
    assert fix_punctuation(SOURCE, written) == mended
