"""Write the set cnndm_sentences: highlights of CNN/DailyMail, each with the sentence that it shortens.

The articles and highlights are those of Hermann et al. (2015) and See et al. (2017). The matching is done by
this program: a highlight's sentence is the one that holds most of its words. Text is put in lower case.
"""

import argparse
import json
import lzma
import re
from collections.abc import Iterator, Sequence
from pathlib import Path

import datasets

from gistkit.tokenization.sentences import split_sentences
from gistkit.tokenization.words import terms

ARTICLES = {"train": 100_000, "validation": 2000, "test": 5000}
LEAST_COVERED = 0.55  # of the highlight's distinct words
LONGEST_SHARE = 0.7  # of the sentence's length


def find_pairs(article: str, highlights: str) -> Iterator[tuple[int, str, str]]:
    """Each highlight that shortens a sentence: its number, that sentence, and itself."""
    sentences = [sentence.text.lower() for sentence in split_sentences(article, language="en")]
    held = [set(terms(sentence)) for sentence in sentences]
    for number, line in enumerate(highlights.lower().splitlines() if sentences else ()):
        highlight, words = re.sub(r"\s*\.$", "", line.strip()), set(terms(line))
        best = max(range(len(held)), key=lambda index: len(words & held[index]))
        short, long = len(highlight.split()), len(sentences[best].split())
        covered = len(words & held[best]) >= LEAST_COVERED * len(words)
        if covered and 5 <= short <= min(30, LONGEST_SHARE * long) and 10 <= long <= 70:
            yield number, sentences[best], highlight


def main(arguments: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", metavar="DATA", type=Path, help="the folder to write into")
    parser.add_argument("--source", default="abisee/cnn_dailymail", help="a Hub data set, or a copy's folder")
    parser.add_argument("--subset", default="3.0.0")
    options = parser.parse_args(arguments)

    source, folder = datasets.load_dataset(options.source, options.subset), options.data / "cnndm_sentences"
    folder.mkdir(parents=True, exist_ok=True)
    for split, size in ARTICLES.items():
        with lzma.open(folder / f"{split}.jsonl.xz", "xt", encoding="utf-8") as file:
            for row in source[split].shuffle(seed=0).take(min(size, len(source[split]))):
                for number, sentence, highlight in find_pairs(row["article"], row["highlights"]):
                    pair = {"id": f"{row['id']}#{number}", "document": sentence, "summary": highlight}
                    print(json.dumps(pair, ensure_ascii=False), file=file)


if __name__ == "__main__":
    main()
