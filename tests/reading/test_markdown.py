import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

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
        split_sentences(read_markdown("大桥**封闭**了，见[通知](a.html)。").text)[0].text
        == "大桥封闭了，见通知。"
    )


@settings(derandomize=True, deadline=None, max_examples=200)
@given(
    st.lists(st.sampled_from([*"#*_`[]()!>-\\ \n\r\t\0\x0ca桥", "```", "<!--", "[a]: b", "1. "])).map("".join)
)
def test_every_word_that_is_left_keeps_its_place(text):
    prose = read_markdown(text).text
    assert all(new == old or new in " \n\u200b\u2029" for new, old in zip(prose, text, strict=True))


def test_headings_are_kept_with_their_levels():
    text = "# The **ramp** #\r\nIt shut.\n\nCosts in C#\n---\n\n```\n# no heading\n```\n#\n"
    headings = read_markdown(text).headings
    assert [(one.level, one.text) for one in headings] == [(1, "The ramp"), (2, "Costs in C#")]
    assert [text[one.start : one.end] for one in headings] == ["The **ramp**", "Costs in C#"]
