import pytest
from reading.samples import RAMP, document_of, headings_of, sentences_of, skipped_in, written

from gistkit.reading import read_files

FIRST, SECOND = ("".join(f"<p>{text}</p>" for text in half) for half in (RAMP[:4], RAMP[4:]))
MENU = "<nav><a href='/'>Home</a><a href='/s'>Subscribe</a></nav><script>track()</script>"


@pytest.fixture
def save(tmp_path):
    def save(body, encoding="utf-8"):
        page = f"<html><head><meta charset='{encoding}'></head><body>{MENU}{body}<footer>Cookies</footer>"
        return written(tmp_path / "a.html", page.encode(encoding))

    return save


@pytest.mark.parametrize(
    "body",
    [
        f"<article>{FIRST}{SECOND}</article>",
        f"<div class='article-body'>{FIRST}</div><aside>More</aside><div class='article-body'>{SECOND}</div>",
        f"<article><div class='entry-content'>{FIRST}</div><section class='b'>{SECOND}</section></article>",
        f"<article>{FIRST}{'<div>' * 1000}{SECOND}</article>",
        f"{FIRST}</body></html>{SECOND}",
    ],
    ids=["plain", "like containers", "unlike containers", "deep", "an early end"],
)
def test_the_whole_article_without_its_menus(save, body):
    assert sentences_of(save(body)) == RAMP
    assert skipped_in(save(body)) == []


@pytest.mark.parametrize("encoding", ["windows-1252", "utf-16"])
def test_encodings(save, encoding):
    assert sentences_of(save(FIRST + SECOND, encoding)) == RAMP


def test_prose_outside_the_article_is_named(save):
    path = save(f"<article>{FIRST}</article><div class='comments'>{SECOND}</div>")
    assert sentences_of(path) == RAMP[:4]
    assert skipped_in(path) == ['4 paragraphs (from "Drivers will have to use the northern br...")']


def test_too_deep_a_page_is_refused_and_not_cut(save):
    with pytest.raises(ValueError, match=r"a\.html is nested too deeply"):
        read_files(save(f"{FIRST}{'<div>' * 3000}{SECOND}"))


def test_headings_are_kept_once_wherever_they_stand(save):
    path = save(
        f"<h1>Ramp</h1><article>{FIRST}<div class='titlepage'><h3>Traffic</h3></div>{SECOND}</article>"
    )
    assert headings_of(path) == [(1, "Ramp"), (3, "Traffic")]


@pytest.mark.parametrize(
    ("marked", "text"),
    [
        ("10<sup>-3</sup> m<sup>2</sup>", "10⁻³ m²"),
        ("2<sup>1.5</sup> or 2<sup>k</sup>", "2^1.5 or 2^k"),
        ("the 1<sup>st</sup>", "the 1st"),
        ("CO<sub>2</sub> and 101<sub>2</sub>", "CO2 and 101₂"),
        ("1990<sup><a href='#note'>[3]</a></sup> on", "1990 on"),
        ("old.<sup>3</sup> It", "old. It"),
        ("$4.<sup>99</sup>", "$4.⁹⁹"),
    ],
)
def test_raised_and_lowered_text_changes_no_number(save, marked, text):
    assert document_of(save(f"<article>{FIRST}<p>See {marked} here.</p></article>")).text.endswith(
        f"See {text} here."
    )


def test_a_fragment_is_read(tmp_path):
    assert sentences_of(written(tmp_path / "a.html", "<p>It shut.</p>")) == ["It shut."]
