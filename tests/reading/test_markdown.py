import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from reading.samples import blocks_of, rows_of

from gistkit.reading import read_text
from gistkit.reading.markdown import read_markdown
from gistkit.tokenization.sentences import split_sentences

NOTES = """---
title: Notes. Draft.
---
# Bridge to close
the café on **Mill Street**, _sadly_, shut. See [the plan](http://example.org/a_(b).c) and
[the map][1] for `more`.[^1]

![A map. It is old.](map.png)

<!-- Not for print. -->

```python
print("Not prose.")
```
> Buses use the
> ring road.

- walkers take the ferry
- [x] cars pay 2*3*4 for a[0][1] in snake_case_name \\*

[1]: http://example.org/map
"""


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_only_the_prose_is_read_and_offsets_refer_to_the_file(tmp_path, newline):
    given = NOTES.replace("\n", newline)
    (tmp_path / "notes.md").write_bytes(given.encode())
    sentences = split_sentences(read_text(str(tmp_path / "notes.md")))
    assert [sentence.text for sentence in sentences] == [
        "Bridge to close",
        "the café on Mill Street, sadly, shut.",
        "See the plan and the map for more.",
        'print("Not prose.")',
        "Buses use the ring road.",
        "walkers take the ferry",
        "cars pay 2*3*4 for a[0][1] in snake_case_name *",
    ]
    assert given[sentences[1].start : sentences[1].end] == "the café on **Mill Street**, _sadly_, shut."


def test_a_text_file_keeps_its_marks(tmp_path):
    (tmp_path / "notes.txt").write_text(NOTES, encoding="utf-8")
    assert read_text(str(tmp_path / "notes.txt")) == NOTES


def test_chinese_emphasis():
    assert (
        split_sentences(read_markdown("大桥**封闭**了，见[通知](a.html)。").view)[0].text
        == "大桥封闭了，见通知。"
    )


MARKS = [
    *"#*_`[]()!>|~&<-\\ \n\r\t\0\x0c\xa0\u3000\x85a5桥。",
    "```",
    "<!--",
    "-->",
    "[a]: b",
    "1. ",
    "- ",
    "[x] ",
    "~~",
]
MARKS += [
    "\n|-|-|\n",
    "\n\n",
    "<s>",
    "</s>",
    "<td>",
    "<tr>",
    "<div>",
    "<br>",
    "<a:b>",
    "[a](b)",
    "![",
    "\\|",
    "[^1]",
]


@settings(derandomize=True, deadline=None, max_examples=500)
@given(st.lists(st.sampled_from(MARKS), max_size=30).map("".join))
def test_every_word_that_is_left_keeps_its_place_within_a_block(text):
    document = read_markdown(text)
    assert document.text == text
    edges = [0, *(edge for block in document.blocks for edge in (block.start, block.end)), len(text)]
    assert edges == sorted(edges)
    for start, end in zip(edges[::2], edges[1::2], strict=True):
        assert not document.view[start:end].replace("\u200b", "").strip()
    for index, (new, old) in enumerate(zip(document.view, text, strict=True)):
        assert new in (old, *" \n\u200b\u2029") or (old, new) == ("\\", text[index + 1])


def test_headings_are_kept_with_their_levels():
    text = "# The **ramp** #\r\nIt shut.\n\nCosts in C#\n---\n\n```\n# no heading\n```\n#\n"
    assert blocks_of(read_markdown(text), "level") == [
        ("heading", "The ramp", 1),
        ("paragraph", "It shut.", 0),
        ("heading", "Costs in C#", 2),
        ("code", "# no heading", 0),
    ]


@pytest.mark.parametrize(
    ("text", "seen"),
    [
        ("Use `__init__` and ``a`b``, or <http://a.org>.", "Use __init__ and a`b, or http://a.org."),
        ("Fish &amp; chips at 10<sup>6</sup> or 2<sup>k</sup>&#33;", "Fish & chips at 10⁶ or 2^k!"),
        ("$~~9~~7, $<del>9</del>7, $<span style='text-decoration:line-through'>9</span>7", "$7, $7, $7"),
        (
            "A List<String>, the <s> token and <b>bold</b><!-- no -->",
            "A List<String>, the <s> token and bold",
        ),
        ("**注意：**大桥封闭", "注意：大桥封闭"),
        ("- >=5 of ~10 to ~20", ">=5 of ~10 to ~20"),
        ("[![A badge](a.svg)](b)[A *link*](c 'd').", "A link."),
    ],
)
def test_what_is_seen(text, seen):
    assert [words for _, words in blocks_of(read_markdown(text))] == [seen]


def test_lists_and_quotations():
    document = read_markdown("3. One\n   - [ ] Two\n\n   More\n\n> > Deep\n>\n> - [x] Three")
    assert blocks_of(document, "level", "marker", "done", "depth") == [
        ("item", "One", 1, "3.", None, 0),
        ("item", "Two", 2, "•", False, 0),
        ("paragraph", "More", 0, "", None, 0),
        ("paragraph", "Deep", 0, "", None, 2),
        ("item", "Three", 1, "•", True, 1),
    ]


def test_html_within_markdown_gives_blocks_too():
    table = "<table><tr><th>Item</th><th>Fee</th></tr>\n<tr><td><p>Tiles</p></td><td>9</td></tr></table>"
    document = read_markdown(f"<h1>2号桥</h1><p>It shut.</p>\n\n<del>\n\nGone.\n\n</del>\n\n{table}")
    assert blocks_of(document)[:2] == [("heading", "2号桥"), ("paragraph", "It shut.")]
    assert rows_of(document) == [{"Item": "Tiles", "Fee": "9"}]
    assert "Gone" not in document.view


def test_too_deep_a_list_is_refused_and_not_cut():
    with pytest.raises(ValueError, match=r"a\.md is nested too deeply"):
        read_markdown("".join(f"{'  ' * level}- a\n" for level in range(60)), "a.md")
