"""Write the query scorer's training mix: QMSum, SQuALITY, VCSUM, and queries derived from CNN/DailyMail.

    python scripts/data/derive_queries.py DATA MIX

DATA holds <set>/{train,validation}.jsonl.xz for qmsum, squality, vcsum, cnndm and cnndm_uncased. A program
makes four kinds of record from the news; the `id` of each starts with its kind:

- topic: an article, asked about in a few words of one or two highlights, which are the reference;
- event: similar articles, asked about in one's first highlight; the reference has the first of each;
- fact: several articles, asked about in some words of any one sentence, which is the reference;
- general: an article with all its highlights, and no query.
"""

import argparse
import json
import random
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS, TfidfVectorizer

from gistkit.reading import read_records
from gistkit.tokenization.sentences import split_sentences

Row = dict[str, Any]

REPEATS = {"qmsum": 1, "squality": 2, "vcsum": 4}  # Small sets come round more often.
SIZES = {"topic": 1500, "event": 600, "fact": 500, "general": 400}
VALIDATION_SHARE = 0.1
EVENT_POOL = 12  # Similar articles are sought among this many times --articles.
TOPICS = ("{}", "What about {}?", "What is said about {}?", "Summarize the part on {}.", "The subject is {}.")
QUESTIONS = ("{}", "What {}?", "Who {}?", "When did {}?", "How much {}?", "Where was the {}?", "Why is {}?")


def content_words(text: str) -> list[str]:
    words = re.findall(r"[^\W\d_]{3,}", text)
    return list(dict.fromkeys(word for word in words if word.lower() not in ENGLISH_STOP_WORDS))


def some(items: list[str], count: int, rng: random.Random) -> list[str]:
    """At most `count` of the items, in their order."""
    return [items[i] for i in sorted(rng.sample(range(len(items)), min(count, len(items))))]


def untokenize(text: str) -> str:
    """Tokenized lower-case text, with its punctuation closed up and a capital to start each sentence."""
    text = text.replace("-lrb- ", "(").replace(" -rrb-", ")")
    text = re.sub(r"`+ ", '"', re.sub(r" ''?(?= |$)", '"', text))
    text = re.sub(r" (?=[.,;:!?%]|n't|'[a-z])", "", text)
    return re.sub(r'(?:^|[.!?]"? |\n)"?[a-z]', lambda found: found[0].upper(), text)


def topic(article: Row, other: Row, rng: random.Random) -> Row:
    """People seldom ask in the answer's own words, so the query also has some that lead elsewhere."""
    highlights = some(article["summary"].split("\n"), rng.choice((1, 2, 2, 3)), rng)
    words = some(content_words(" ".join(highlights)), rng.randint(1, 4), rng)
    words += some(content_words(article["document"]), rng.randint(0, 2), rng)
    words += some(content_words(other["summary"]), rng.randint(0, 5), rng)
    rng.shuffle(words)
    query = rng.choice(TOPICS).format(rng.choice((" ", ", ", " and ")).join(words) or "news")
    return {"document": article["document"], "query": query, "summary": "\n".join(highlights)}


def event(articles: list[Row], rng: random.Random) -> Row:
    headlines = [article["summary"].split("\n")[0] for article in articles]
    query = " ".join(some(headlines[0].split(), rng.randint(5, 10), rng))
    documents = [{"text": opening(article["document"], rng.randint(6, 24))} for article in articles]
    rng.shuffle(documents)
    return {"documents": documents, "query": query, "summary": "\n".join(headlines)}


def opening(text: str, sentences: int) -> str:
    return text[: split_sentences(text[: 300 * sentences])[:sentences][-1].end]


def fact(articles: list[Row], rng: random.Random) -> Row:
    """Half the time the sentence is moved among the others, where no neighbour speaks of it."""
    own, *others = ([s.text for s in split_sentences(article["document"])] for article in articles)
    answer = rng.choice([text for text in own if len(content_words(text)) >= 5] or own)
    pieces = [*others, own]
    if rng.random() < 0.5:
        pieces = others
        pieces[0].insert(rng.randint(0, len(pieces[0])), answer)
    rng.shuffle(pieces)
    texts = [" ".join(piece) for piece in pieces]
    words = some(content_words(answer), rng.randint(3, 5), rng)
    words += some(content_words(" ".join(own)), rng.randint(0, 1), rng)
    return {
        "documents": [{"text": text} for text in (texts if rng.random() < 0.4 else ["\n".join(texts)])],
        "query": rng.choice(QUESTIONS).format(" ".join(words) or answer),
        "summary": answer,
    }


def derive(data: Path, split: str, share: float, articles: int | None, rng: random.Random) -> Iterator[Row]:
    cased, uncased = (read(data, name, split) for name in ("cnndm", "cnndm_uncased"))
    uncased = uncased[: articles and EVENT_POOL * articles]
    vectors = TfidfVectorizer(stop_words="english", sublinear_tf=True).fit_transform(
        row["document"][:700] for row in uncased
    )
    by_term = vectors.T.tocsr()

    def written(row: Row) -> Row:
        return {key: untokenize(row[key]) for key in ("document", "summary")}

    def article() -> Row:
        return rng.choice(cased[:articles]) if rng.random() < 0.4 else written(rng.choice(uncased[:articles]))

    def similar() -> list[Row]:
        """Of a few articles, the one whose neighbours are nearest, and those neighbours."""
        count = rng.randint(3, 8)
        cosines = (vectors[rng.sample(range(len(uncased)), 4)] @ by_term).toarray()
        nearest = (-cosines).argsort(1)[:, :count]
        best = max(range(4), key=lambda row: cosines[row, nearest[row, -1]])
        return [written(uncased[index]) for index in nearest[best]]

    makers = {
        "topic": lambda: topic(article(), article(), rng),
        "event": lambda: event(similar(), rng),
        "fact": lambda: fact([article() for _ in range(rng.randint(2, 5))], rng),
        "general": article,
    }
    for kind, make in makers.items():
        for number in range(max(1, round(share * SIZES[kind]))):
            yield make() | {"id": f"{kind}-{number}"}


def read(data: Path, name: str, split: str) -> list[Row]:
    return read_records(data / name / f"{split}.jsonl.xz")


def mix(
    data: Path, split: str, share: float, documents: int | None = None, articles: int | None = None
) -> list[Row]:
    """Groups of rows in random order. A group shares its documents, which are then encoded once."""
    rng, training = random.Random(0), split == "train"
    groups: dict[str, list[Row]] = {}
    for name, repeats in REPEATS.items():
        rows = read(data, name, split)
        texts = list(dict.fromkeys(row["documents"][0]["text"] for row in rows))
        count = min(len(texts), (documents if training else documents // 4) if documents else len(texts))
        step = len(texts) / max(1, count) if name == "qmsum" else 1  # its meetings are sorted by kind
        wanted = {texts[int(step * number)] for number in range(count)}
        for row in (row for row in rows if row["documents"][0]["text"] in wanted):
            kept = {key: row[key] for key in ("documents", "query", "summary", "references") if key in row}
            groups.setdefault(row["documents"][0]["text"], []).extend(
                kept | {"id": f"{name}-{row['id']}-{copy}"} for copy in range(repeats if training else 1)
            )
    derived = derive(data, split, share if training else share * VALIDATION_SHARE, articles, rng)
    parts = [*groups.values(), *([row] for row in derived)]
    rng.shuffle(parts)
    return [row for part in parts for row in part]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("mix", type=Path)
    parser.add_argument("--share", type=float, default=1.0, help="of the full number of derived records")
    parser.add_argument(
        "--documents", type=int, help="meetings or stories of each set; a quarter to validate"
    )
    parser.add_argument("--articles", type=int, help="of each news set")
    arguments = parser.parse_args()
    arguments.mix.mkdir(parents=True, exist_ok=True)
    for split in ("train", "validation"):
        rows = mix(arguments.data, split, arguments.share, arguments.documents, arguments.articles)
        with (arguments.mix / f"{split}.jsonl").open("w", encoding="utf-8") as file:
            file.writelines(json.dumps(row, ensure_ascii=False) + "\n" for row in rows)
        print(f"{split}: {len(rows)} records")


if __name__ == "__main__":
    main()
