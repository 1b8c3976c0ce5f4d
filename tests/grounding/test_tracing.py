from pathlib import Path

from hypothesis import given, settings
from hypothesis import strategies as st
from measure_unsupported import Article, measure

from gistkit.grounding.tracing import Tracer
from gistkit.records import parse_record
from gistkit.results import unchecked
from gistkit.tokenization.sentences import split_sentences

CLEAN = (Path(__file__).parents[1] / "inputs" / "clean.txt").read_text(encoding="utf-8")
SENTENCES = split_sentences(CLEAN)
TRACER = Tracer(SENTENCES)


def cited(entry, sentences=SENTENCES):
    starts = [sentence.start for sentence in sentences]
    return [starts.index(source["start"]) for source in entry["sources"]]


def test_a_copied_sentence_cites_itself_alone():
    for sentence in SENTENCES:
        source = {"document": 0, "start": sentence.start, "end": sentence.end, "score": 1.0}
        assert TRACER.trace(sentence.text) == unchecked(sentence.text, [source], [])


def test_a_fused_sentence_cites_both_parts_the_larger_first():
    entry = TRACER.trace("Repairs cost $13.2 million, and the state will pay 60 percent of the bill.")
    assert cited(entry) == [3, 2]
    assert 1 > entry["sources"][0]["score"] > entry["sources"][1]["score"] > 0
    assert entry["unsupported"] == []


def test_at_most_three_sources():
    assert len(TRACER.trace(" ".join(sentence.text for sentence in SENTENCES[:5]))["sources"]) == 3


def test_a_fact_from_elsewhere_earns_no_citation():
    entry = TRACER.trace("The council voted to close the North Road bridge for twelve months.")
    assert cited(entry) == [0]
    assert entry["unsupported"] == ["North Road", "twelve"]


def test_the_sentence_that_a_pronoun_refers_to_is_cited():
    sentences = split_sentences("Rain fell. The mayor is Ana Ruiz. She will shut the bridge in spring.")
    entry = Tracer(sentences).trace("Ruiz will shut the bridge in spring.")
    assert (cited(entry, sentences), entry["unsupported"]) == ([2, 1], [])


def test_an_unrelated_sentence_has_no_source():
    assert TRACER.trace("Zebras graze near Nairobi.")["sources"] == []
    assert TRACER.trace("Zebras graze near Nairobi.")["unsupported"] == ["Nairobi"]


def test_sources_name_their_document():
    record = parse_record({"documents": ["Rain fell.", "天晴了。大桥封闭九个月。"]})
    (source,) = Tracer(record.sentences).trace("大桥封闭。")["sources"]
    assert (source["document"], source["start"], source["end"]) == (1, 4, 12)


WORDS = st.sampled_from(
    ["Ana", "Ruiz", "the", "9", "nine", "shut", ".", "U.S.", "桥", "万", "İ", "ſix", "²", "\ud800"]
)
TEXTS = st.lists(WORDS, max_size=15).map(" ".join) | st.text()


@settings(derandomize=True, deadline=None, max_examples=200)
@given(TEXTS, TEXTS)
def test_any_text_is_traced_to_distinct_whole_sentences(source, summary):
    sentences = split_sentences(source)
    entry = Tracer(sentences).trace(summary)
    assert len(set(cited(entry, sentences))) == len(entry["sources"]) <= 3
    assert all(0 <= source["score"] <= 1 for source in entry["sources"])


def test_the_measuring_script_counts_catches_and_false_alarms():
    texts = [
        "Today Ruiz sold 12 boats. Later Cole hired 40 men.",
        "Today Lee won 7 races. Later Kim lost 9 games.",
    ]
    articles = [Article(text, Tracer(split_sentences(text)), [text.split(". ")[0] + "."]) for text in texts]
    articles[0].summary.append("it rained on Sunday.")
    report = measure(articles, swaps=8, seed=0)
    assert (report["all swaps"], report["untouched"]) == ((8, 8), (1, 3))
