"""In these sentences, what stands between { and } is left out."""

import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st
from tiny import tiny_model
from tiny.seq_copy import DELETING

from gistkit.modeling.seq_copy.word_pieces import find_in_order, word_costs
from gistkit.tokenization.words import count_words, has_word

TOKENS = """a an ox the , -- ( ) " ' `` '' . $ 5 % n't 's U.S. x-y a/b ## 桥 [SEP]"""


@pytest.fixture(scope="module")
def processor():
    return tiny_model("seq_copy", pretrained=True, **DELETING)[1]


def test_written_and_tokenized_text_reach_the_encoder_alike(processor):
    written = processor.read_passage("Bush’s aide (a “hawk”) doesn't owe $1.1 million — yet.")
    tokenized = processor.read_passage(
        "bush 's aide -lrb- a `` hawk '' -rrb- does n't owe $ #.# million -- yet ."
    )
    assert written.words == """bush's aide ( a " hawk " ) doesn't owe $1.1 million - yet .""".split()  # noqa: SIM905
    assert (tokenized.words, tokenized.pieces) == (written.words, written.pieces)


def test_a_word_costs_what_a_budget_counts(processor):
    assert word_costs(processor.read_passage("it does n't cost ## , U.S. 20-year-old")) == [
        1,
        2,
        1,
        1,
        0,
        1,
        1,
    ]


def test_a_long_text_is_read_up_to_the_limit(processor):
    assert len(processor("the " * 500).piece_ids[0]) == 128  # all that the tiny encoder can take


def test_a_special_token_in_a_text_is_text(processor):
    assert processor("a [SEP] b").piece_ids[0].count(processor.tokenizer.sep_token_id) == 1


def test_a_lone_article_is_matched_beside_its_noun():
    assert find_in_order("the mayor of the town fell".split(), "the town quickly fell".split()) == [3, 4, 5]  # noqa: SIM905


@pytest.mark.parametrize(
    ("marked", "line"),
    [
        ("{On Monday, }the council's bridge fell.", "The council's bridge fell"),
        ("{on monday , }the bridge fell .", "the bridge fell"),
        ("{ON MONDAY, }THE BRIDGE FELL.", "THE BRIDGE FELL"),
        ("{Today, }iPhones cost more.", "iPhones cost more"),
        ("{Today, }example.org fell.", "example.org fell"),
        ("King Jr.'s name {has }stayed.", "King Jr.'s name stayed"),
        ("It fell in the U.S.", "It fell in the U.S."),
        ("He called it “a disgrace{” on Monday.}", "He called it “a disgrace”"),
        ("He called it “a {total }disgrace”.", "He called it a disgrace"),
        ("The bridge (built 1901{) fell.}", "The bridge (built 1901)"),
        ("The players' union {has }voted.", "The players' union voted"),
        ("Police held an {Ohio }woman.", "Police held woman"),
        ("Police held a {tall }woman for an hour.", "Police held a woman for an hour"),
    ],
)
def test_what_is_left_is_a_line_of_its_own(processor, marked, line):
    pieces = marked.replace("}", "{").split("{")
    passage = processor.read_passage("".join(pieces))
    gone = range(len(pieces[0]), len("".join(pieces[:2])))
    kept = [n for n, (start, _) in enumerate(passage.offsets) if start not in gone]
    assert processor.write(passage, [passage.ids[n] for n in kept], kept).text == line


@settings(derandomize=True, deadline=None, max_examples=300)
@given(st.lists(st.sampled_from([*TOKENS.split(), " ", " ", " "]), max_size=14), st.randoms())
def test_a_line_never_has_more_words_than_its_tokens_cost(processor, tokens, chance):
    assume(has_word(text := chance.choice(["", " "]).join(tokens)))
    passage = processor.read_passage(text)
    kept = [n for n in range(len(passage.ids)) if chance.random() < 0.6]
    line = processor.write(passage, [passage.ids[n] for n in kept], kept)
    assert count_words(line.text) <= sum(word_costs(passage)[n] for n in kept)
    assert all(0 <= start < end <= len(text) for start, end in line.spans)
