import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from tiny import tiny_model
from transformers import AutoTokenizer

from gistkit.modeling.seq_copy.copying import find_copies
from gistkit.modeling.seq_copy.vocabulary import train_tokenizer
from gistkit.tokenization.sentences import clean_text
from gistkit.tokenization.words import count_words, has_word


@pytest.fixture(scope="module")
def processor():
    return tiny_model("seq_copy")[1]


def test_the_tokenizer_learns_english_words_and_chinese_characters(tmp_path):
    texts = ["The U.S. didn’t pay £4,500.50 for Ann's well-known iPhone.", "北京G20峰会，the"]
    train_tokenizer(texts, 100).save_pretrained(tmp_path)
    tokenizer = AutoTokenizer.from_pretrained(tmp_path)
    assert (
        " ".join(tokenizer.tokenize(texts[0]))
        == "the u.s. didn't pay # 4,500.50 for ann 's well -known iphone ."
    )
    assert " ".join(tokenizer.tokenize(texts[1])) == "北 京 g 20 峰 会 ， the"
    assert tokenizer("The zebra").input_ids == [4, tokenizer.unk_token_id]  # the commonest word comes first


@pytest.mark.parametrize(
    ("source", "target", "minor", "positions"),
    [
        ("abcabd", "abdxc", "", [3, 4, 5, -1, 2]),  # the longest match
        ("abxab", "xab", "", [2, 3, 4]),
        ("acxca", "xa", "", [2, 4]),  # of equals, the next
        ("tab", "abt", "t", [1, 2, -1]),  # a lone function word from elsewhere is generated
        ("axtyb", "atb", "t", [0, 2, 4]),
    ],
)
def test_span_labels(source, target, minor, positions):
    assert find_copies([*map(ord, source)], [*map(ord, target)], [c in minor for c in target]) == positions


def test_unknown_words_are_told_apart_and_copied(processor):
    features = processor.encode_record({"document": "Zyx met Qorm and ZYX", "summary": "Qorm and Zyx, Wug"})
    size = len(processor.tokenizer)
    assert [features["input_ids"][n] for n in (0, 2, 4)] == [size, size + 2, size]
    assert features["copy_positions"] == [2, 3, 4, -1, -1, -1]
    assert features["labels"][-2:] == [processor.tokenizer.unk_token_id, processor.tokenizer.eos_token_id]


@pytest.mark.parametrize(
    ("text", "positions", "written"),
    [
        (
            "Yes, McKay paid £4,500.50 (in cash) to O’Neil.",
            [2, 3, 4, 5, 10, 11, 12, 13],
            "McKay paid £4,500.50 to O’Neil",
        ),
        ("The old\r\nbridge </s> fell", [1, 2, 3, 4, 5, 6], "old bridge </s>"),
        ("据报道，美国MQ-9无人机坠毁。", [4, 5, 6, 7, 8, 12, 13], "美国MQ-9坠毁"),
        ("Paid 4 of 5 .5 bills", [1, 3], "4 5"),
    ],
)
def test_copies_are_spelt_as_in_the_source(processor, text, positions, written):
    passage = processor.read_passage(text)
    assert processor.write(passage, [passage.ids[n] for n in positions], positions).text == written


def test_no_mark_is_printed(processor):
    passage = processor.read_passage("Zyx fell")
    the = processor.tokenizer.convert_tokens_to_ids("the")
    assert processor.write(passage, [2, the, 1, passage.ids[0], 3, 0, -100]) == ("the Zyx", [(0, 3)])


@settings(derandomize=True, deadline=None, max_examples=60)
@given(st.text("aB1 .,-'’中。\n(é$İ", min_size=1, max_size=30).filter(has_word))
def test_a_whole_copy_is_the_text_and_costs_its_words(processor, text):
    passage = processor.read_passage(text)
    assert processor.write(passage, passage.ids, range(len(passage.ids))).text == clean_text(text)
    assert processor.encode_passages([passage]).word_begins.sum() == count_words(text)
