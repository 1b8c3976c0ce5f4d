"""Fit the model that recognizes a text's kind, or measure it.

    python scripts/experiments/fit_kinds.py DATA fit
    python scripts/experiments/fit_kinds.py DATA validation|test

DATA holds `<set>/<split>.jsonl.xz`. Fitting reads `train` splits and scripts/data/kind_examples.yaml.
"""

import argparse
import json
import lzma
import random
from collections import Counter
from itertools import islice
from pathlib import Path

import numpy as np
import yaml
from sklearn.feature_extraction import DictVectorizer
from sklearn.linear_model import LogisticRegression

from gistkit.kinds import prepare
from gistkit.kinds.classifier import WEIGHTS, features
from gistkit.records import parse_record
from gistkit.structure.sentences import structured
from gistkit.tokenization.sentences import split_sentences
from gistkit.tokenization.words import has_word

EXAMPLES = Path(__file__).parents[1] / "data" / "kind_examples.yaml"
KEPT_FEATURES = 5000
RIGHT = {
    "news": (
        "cnndm",
        "cnndm_uncased",
        "xsum",
        "newts",
        "compression",
        "dtels_events",
        "dtels_headlines",
        "qags",
        "ragtruth",
        "faithbench",
        "summedits/news",
    ),
    "conversation": (
        "qmsum",
        "meetings",
        "dialogsum",
        "vcsum",
        "talk_facts",
        "summedits/samsum",
        "summedits/qmsumm",
        "summedits/sales_call",
        "summedits/podcast",
    ),
    "document": ("questions", "summedits/scitldr", "summedits/sales_email"),
    "thread": ("threads",),
    "reviews": ("reviews",),
    "report": ("papers", "reports", "squality"),
}


def rows(data: Path, name: str, split: str) -> list[dict]:
    name, _, domain = name.partition("/")
    path = data / name / f"{split}.jsonl.xz"
    if not path.exists():
        return []
    with lzma.open(path, "rt", encoding="utf-8") as lines:
        found = [json.loads(line) for line in islice(lines, 2000)]
    return [row for row in found if not domain or row["domain"] == domain]


def texts_of(row: dict) -> tuple[str, ...]:
    return tuple(one["text"] for one in row["documents"]) if "documents" in row else (row["document"],)


def examples(data: Path) -> list[tuple[str, float, list[tuple[str, ...]]]]:
    """Groups of examples, with their kind and whole weight. Most are cut short, so length tells nothing."""
    rng = random.Random(0)
    written = yaml.safe_load(EXAMPLES.read_text(encoding="utf-8"))

    def passages(
        name: str, count: int, anywhere: bool = False, summaries: bool = False
    ) -> list[tuple[str, ...]]:
        found = []
        for row in rng.choices(rows(data, name, "train"), k=count):
            text = row["summary"] if summaries else texts_of(row)[0]
            if anywhere:
                text = text[text.find("\n", rng.randrange(len(text) // 2)) + 1 :]
            ends = [one.end for one in split_sentences(text[:4000])]
            found.append((text[: ends[: rng.choice([3, 4, 6, 10, 30])][-1]],))
        return found

    # Transcripts come without their speakers, too, or with all their turns in one line.
    talks = passages("qmsum", 150, True) + passages("meetings", 50, True)
    bare = [(" ".join(line.partition(":")[2] for line in text.splitlines()),) for (text,) in talks[::2]]
    chats = [(text.replace("\n", joint),) for text in written["conversation"] for joint in ("\n", "\n", " ")]
    reviews = []
    for own in written["reviews"].values():
        for _ in range(5 * len(own)):
            dealt = rng.sample(own, rng.randint(2, min(8, len(own))))
            reviews.append(rng.choice([tuple(dealt), ("\n\n".join(dealt),)]))
    news = passages("cnndm", 400) + passages("xsum", 600) + passages("cnndm_uncased", 200)
    # Long documents have more of the common words than short ones, as long articles do.
    joined = [("\n\n".join(rng.sample(written["document"], 5)),) for _ in range(300)]
    return [
        ("news", 120, news),
        ("news", 10, [sum(rng.sample(news, 3), ()) for _ in range(50)]),
        ("document", 50, joined),
        ("document", 4, [tuple(rng.sample(written["document"], 3)) for _ in range(50)]),
        ("news", 70, [(text,) for text in written["news"]]),
        ("conversation", 15, talks),
        ("conversation", 15, [one for one in bare if has_word(one[0])]),
        ("conversation", 10, passages("vcsum", 100)),
        ("conversation", 40, chats),
        ("reviews", 60, reviews),
        ("document", 100, [(text,) for text in written["document"]]),
        ("document", 15, passages("squality", 200, True) + passages("squality", 50, summaries=True)),
        ("document", 5, passages("qmsum", 80, summaries=True) + passages("vcsum", 30, summaries=True)),
    ]


def fit(data: Path) -> None:
    found, kinds, weights = [], [], []
    for kind, weight, group in examples(data):
        found += [features(structured(parse_record({"documents": [*texts]}))) for texts in group]
        kinds += [kind] * len(group)
        weights += [weight / len(group)] * len(group)
    vectorizer = DictVectorizer()
    matrix = vectorizer.fit_transform(found)
    model = LogisticRegression(C=60, max_iter=300).fit(matrix, kinds, weights)
    kept = np.sort(np.argsort(-np.abs(model.coef_).max(0))[:KEPT_FEATURES])
    model.fit(matrix[:, kept], kinds, weights)
    names = [*vectorizer.get_feature_names_out()[kept], "<bias>"]
    table = dict(zip(names, np.vstack([model.coef_.T, model.intercept_]).round(2).tolist(), strict=True))
    stored = {"kinds": model.classes_.tolist(), "weights": table}
    WEIGHTS.write_text(json.dumps(stored, ensure_ascii=False, separators=(",", ":")) + "\n", encoding="utf-8")


def measure(data: Path, split: str, most: int) -> None:
    right = total = 0
    for kind, names in RIGHT.items():
        for name in names:
            texts = [*map(texts_of, rows(data, name, split))][:most]
            found = {one: prepare(parse_record({"documents": [*one]})).kind for one in set(texts)}
            counts = Counter(found[one] for one in texts)
            right, total = right + counts[kind], total + len(texts)
            if texts:
                print(f"{name} ({kind}): {counts[kind]} of {len(texts)} {dict(counts)}")
    print(f"all: {right} of {total}, {right / total:.1%}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("step", choices=["fit", "validation", "test"])
    parser.add_argument("--rows", type=int, default=2000, help="The most rows of each set to measure.")
    arguments = parser.parse_args()
    if arguments.step == "fit":
        fit(arguments.data)
    else:
        measure(arguments.data, arguments.step, arguments.rows)
