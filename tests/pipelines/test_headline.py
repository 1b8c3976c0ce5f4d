import pytest
from tiny import tiny_model
from tiny.bases import RECORDS
from tiny.seq_copy import DELETING

from gistkit.modeling.seq_copy.processing import SeqCopyProcessor
from gistkit.pipelines.headline import HeadlinePipeline
from gistkit.records import Selection, parse_record
from gistkit.tokenization.words import count_words

SENTENCE = "Dr Zyx McKay, who is 61, paid £4,500.50 for the old bridge on Monday, after a storm cut the road."


def make(**processor):
    model, plain = tiny_model("seq_copy", max_span_length=20)
    return HeadlinePipeline(model, SeqCopyProcessor(plain.tokenizer, **processor))


@pytest.fixture(scope="module")
def headline():
    return make(languages=["en"])


def test_each_copied_span_is_a_source_in_the_text_as_given():
    record = {"documents": [{"text": "   "}, {"text": f"\n  {SENTENCE}"}]}
    [result] = make()(record, min_length=6)
    [entry] = result["sentences"]
    assert entry["sources"] and result["summary_text"] == entry["text"]
    for source in entry["sources"]:
        assert source["document"] == 1 and source["copied"]
        assert record["documents"][1]["text"][source["start"] : source["end"]] in entry["text"]


@pytest.mark.parametrize("budget", [1, 2, 5, 9])
def test_the_budget_always_holds(headline, budget):
    for result in headline([SENTENCE, "Yes.", "word " * 300, "a-b/c " * 9], max_words=budget):
        assert 1 <= count_words(result["summary_text"]) <= budget


def test_of_a_longer_text_the_key_sentence_is_shortened(headline):
    text = RECORDS[0]["document"]
    [result] = headline(text, query="ferry walkers")
    assert all(source["start"] >= text.index("A ferry") for source in result["sentences"][0]["sources"])


def test_several_lines_share_the_budget(headline):
    [result] = headline(RECORDS[0]["document"], sentences=2, max_words=12)
    assert [entry["text"][-1] for entry in result["sentences"]] == [".", "."]
    assert count_words(result["summary_text"]) <= 12


def test_a_batch_gives_what_each_gives_alone(headline):
    texts = [SENTENCE, "Prices rose.", RECORDS[2]["document"]]
    assert headline(texts) == [headline(text)[0] for text in texts]


def test_shorten_gives_a_sentence_for_each_index(deleting):
    record = parse_record(f"Prices rose. {SENTENCE} Floods came.")
    assert [entry["text"] for entry in deleting.method.shorten(record, [2, 0])] == [
        "Floods came.",
        "Prices rose.",
    ]
    assert deleting.method.shorten(record, []) == []


def test_a_model_of_leads_reads_past_the_first_sentence():
    pipeline = make(reads_lead=True)
    assert pipeline.method._places(parse_record("大桥关闭。渡轮免费。"), 1) == [(0, 0, 10)]


def test_another_language_and_a_wrong_option_are_refused(headline):
    with pytest.raises(ValueError, match="reads only English"):
        headline("市议会周一关闭了老桥，工程师在两个桥墩上发现了裂缝。")
    with pytest.raises(ValueError, match="no option beams"):
        headline(SENTENCE, beams=2)


@pytest.fixture(scope="module")
def deleting():
    model, processor = tiny_model("seq_copy", pretrained=True, **DELETING)
    model.generation_config.min_words = 4
    return HeadlinePipeline(model, processor)


@pytest.mark.parametrize("budget", [1, 2, 5, 9])
def test_the_budget_holds_with_a_pretrained_encoder(deleting, budget):
    for result in deleting([SENTENCE, "Yes.", "word " * 300, "a-b/c " * 9], max_words=budget):
        assert 1 <= count_words(result["summary_text"]) <= budget


def test_the_news_is_the_earlier_of_two_key_sentences_but_an_answer_is_the_best(deleting, monkeypatch):
    def select(record, max_words=None, sentences=None):
        return Selection([3, 1, 0][:sentences], [0.0] * len(record.sentences), {})

    def taken(pipeline, **record):
        monkeypatch.setattr(pipeline.method, "select", select)
        record = parse_record({"document": RECORDS[0]["document"], **record})
        [(_, start, _)] = pipeline.method._places(record, 1)
        return [sentence.start for sentence in record.sentences].index(start)

    assert [taken(deleting), taken(deleting, query="cost")] == [1, 3]


@pytest.mark.parametrize("dateline", ["Irbil, Iraq (CNN)", "LONDON (Reuters) - ", "(AP) — ", ""])
@pytest.mark.parametrize("sentence", ["Prices rose again", "The Associated Press (AP) won"])
def test_a_dateline_is_left_out_and_a_name_in_brackets_is_not(deleting, dateline, sentence):
    [result] = deleting(dateline + sentence, min_words=9, max_words=9, num_beams=16)
    assert result["summary_text"].split()[:3] == sentence.split()[:3]
    assert result["sentences"][0]["sources"][0]["start"] == len(dateline)
