import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from tiny import tiny_model
from tiny.bases import RECORDS, base_folder

from gistkit.grounding.drafts import claim_filter
from gistkit.modeling.guidance import Guide, match_guidance
from gistkit.modeling.registry import build
from gistkit.records import parse_record
from gistkit.tokenization.sentences import can_end_on

TEXT = RECORDS[0]["document"]
COST, FERRY = "Repairs will cost 4 million pounds.", "A ferry will carry walkers for free."
FILLER = " ".join(f"Crew {n} met at pier {n * 7} on day {n * 3}." for n in range(300))


@pytest.fixture(scope="module")
def processor():
    return tiny_model("guided_moe")[1]


def marked(processor, batch, number):
    return processor.decode_prediction(batch["input_ids"][batch["steering_mask"] == number])


@pytest.mark.parametrize(
    ("guidance", "indices"),
    [
        (COST, [3]),
        ("REPAIRS  will cost\n4 million pounds", [3]),
        ("pounds, repairs", [3]),
        ("Repairing it costs four million pounds.", [3]),
        ("ferry, cracks", [1, 5]),
        (f"{FERRY} {COST}", [5, 3]),
        ([COST, "cost of repairs"], [3]),
        ("The mayor resigned after a long scandal.", [None]),
    ],
)
def test_guidance_in_any_wording_finds_its_sentences(guidance, indices):
    assert [guide.index for guide in match_guidance(parse_record(TEXT, guidance=guidance))] == indices


def test_a_topic_without_shared_words_is_found_by_meaning():
    record = parse_record(TEXT, guidance="the price")
    assert match_guidance(record, {"the price": 3}.get) == [Guide(COST, 3)]
    assert match_guidance(record) == [Guide("the price")]


def test_each_guide_marks_its_own_tokens(processor):
    foreign = "The mayor resigned after a long scandal."
    batch = processor(TEXT, guidance=[FERRY, "repairs, cost", foreign], return_tensors="pt")
    assert [marked(processor, batch, number) for number in (1, 2, 3)] == [FERRY, COST, foreign]
    assert processor.decode_prediction(batch["input_ids"][0]) == f"{TEXT} {foreign}"
    assert processor.decode_prediction(batch["guidance_input_ids"][0]) == f"{FERRY} repairs, cost {foreign}"


def test_plain_text_is_encoded_as_by_the_tokenizer(processor):
    assert processor(TEXT.replace(". ", ".\r\n"))["input_ids"] == [processor.tokenizer(TEXT)["input_ids"]]


def test_a_long_text_keeps_its_guided_sentence(processor, caplog):
    batch = processor(f"{FILLER} {COST} {FILLER}", guidance=[COST], return_tensors="pt")
    assert marked(processor, batch, 1) == COST
    assert 230 < batch["input_ids"].shape[1] <= 256
    assert "window" in caplog.text


@pytest.mark.parametrize(("kind", "mark"), [("bart", "</s> <pad> <s>"), ("bert", "[SEP] [PAD] [CLS]")])
def test_marks_in_a_text_stay_text(kind, mark):
    processor = build("guided_moe", base_folder(kind), config={"guidance_attention": True})[1]
    batch = processor(f"He typed {mark} twice.", guidance=f"So {mark}", text_target=f"It is {mark}.")
    for name in ("input_ids", "guidance_input_ids", "labels"):
        assert not set(batch[name][0][1:-1]) & set(processor.tokenizer.all_special_ids)


def test_chinese_is_decoded_without_spaces():
    processor = build("guided_moe", base_folder("bert"), config={"decoder_layers": 1})[1]
    assert (
        processor.decode_prediction([*processor("我们是中国人，有3个。")["input_ids"][0], -100])
        == "我们是中国人，有3个。"
    )


def test_a_reference_reaches_only_the_labels_and_the_oracle(processor):
    row, blind = processor.encode_record(RECORDS[0]), processor.encode_record({"document": TEXT})
    assert {name: row[name] for name in row.keys() - {"labels", "oracle_input_ids"}} == blind
    assert COST in processor.decode_prediction(row["oracle_input_ids"])
    own = processor.encode_record({**RECORDS[0], "guidance": [FERRY]})
    assert processor.decode_prediction(own["oracle_input_ids"]) == FERRY


def test_guidance_must_pair_with_the_texts(processor):
    with pytest.raises(ValueError, match="one entry for each of the 2 texts"):
        processor([TEXT, TEXT], guidance=[COST])


@settings(derandomize=True, max_examples=40, deadline=None)
@given(st.text(max_size=400), st.text(max_size=60))
def test_any_text_fits_the_window_with_a_mark_for_each_token(processor, text, guidance):
    batch = processor(f"A word. {text}", guidance=guidance)
    assert len(batch["input_ids"][0]) == len(batch["steering_mask"][0]) <= 256
    assert batch["steering_mask"][0][0] == batch["steering_mask"][0][-1] == 0


def test_invented_and_restated_sentences_are_dropped():
    draft = [COST, "Click here for more from our newsroom.", "The repair costs are 4 million pounds.", FERRY]
    assert claim_filter(parse_record(TEXT))(draft) == [COST, FERRY]


@pytest.mark.parametrize("text", ["He went to", "He said,", 'He said "never again', "The bridge (built", ""])
def test_no_stop_can_follow(text):
    assert not can_end_on(text)
    assert can_end_on('He said "never again" today')
