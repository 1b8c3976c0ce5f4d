"""Results to show on a page, made without a model."""

from dataclasses import replace
from pathlib import Path

from gistkit.display import render_page
from gistkit.grounding.tracing import Tracer
from gistkit.kinds import prepare
from gistkit.records import parse_record

INPUTS = Path(__file__).parent / "inputs"
MARKUP = "\"></span><script>alert(1)</script><img src=x onerror='alert(2)'>"
SUMMARY = ["The Mill Street bridge will close for nine months.", "Repairs are expected to cost $14 million."]


def read(name):
    return (INPUTS / name).read_text(encoding="utf-8")


def summarize(value, texts, verdicts=None, **extra):
    record = prepare(parse_record(value))
    sentences = [Tracer(record.sentences).trace(text) for text in texts]
    for entry, verdict in zip(sentences, verdicts or (), strict=False):
        entry |= {"verdict": verdict, "support": {"supported": 0.9, "unsupported": 0.1}.get(verdict)}
    return {"summary_text": " ".join(texts), "sentences": sentences, "guidance": [], **extra}, record


def named(pair, name):
    """As if its one document had been read from a file of this name."""
    result, record = pair
    return result, replace(record, documents=(replace(record.documents[0], name=name),))


def with_markup_everywhere():
    row = {"id": MARKUP, "query": MARKUP, "documents": [{"text": read("markup.txt"), "title": MARKUP}]}
    score = {"document": 0, "start": 0, "end": 138, "text": "", "score": 0.5, "parts": {MARKUP: 1.0}}
    pair = summarize(row, [MARKUP], guidance=[MARKUP], method=MARKUP, scores=[score])
    return render_page([named(pair, MARKUP)])
