"""Write the sets cnndm and cnndm_uncased from CNN/DailyMail (Hermann et al., 2015; See et al., 2017).

cnndm keeps the text as written. cnndm_uncased is in lower case with its punctuation spaced out. The rules
here come near the Stanford tokenizer that See et al. used, and the samples are drawn anew, so scores on them
differ a little from those in the docs.
"""

import argparse
import json
import lzma
import re
from collections.abc import Sequence
from pathlib import Path

import datasets

SIZES = {
    "cnndm": {"train": 1000, "validation": 1000, "test": 1000},
    "cnndm_uncased": {"train": 20_000, "validation": 2000, "test": 2000},
}
_OPENING_QUOTE = re.compile(r'“|(?<![^\s(\[])"')
_TOKEN = re.compile(
    r"``|''|--|\.\.\.|(?:[a-z]\.){2,}|\b(?:mrs?|ms|dr|st|jr|sen|gov|gen|sgt|lt)\."
    r"|\w+(?=n't\b)|n't\b|'(?:s|d|m|ll|re|ve)\b|\w+(?:(?:-|(?<=\d)[.,:](?=\d))\w+)*|\S"
)


def tokenize(text: str) -> str:
    """Lower-case tokens with single spaces between them. Lines are kept."""
    text = re.sub('["”]', " '' ", _OPENING_QUOTE.sub(" `` ", text.lower().replace("’", "'")))
    return "\n".join(" ".join(_TOKEN.findall(line)) for line in text.splitlines())


def main(arguments: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", metavar="DATA", type=Path, help="the folder to write into")
    parser.add_argument("--source", default="abisee/cnn_dailymail", help="a Hub data set, or a copy's folder")
    parser.add_argument("--subset", default="3.0.0")
    options = parser.parse_args(arguments)

    source = datasets.load_dataset(options.source, options.subset)
    for name, sizes in SIZES.items():
        (options.data / name).mkdir(parents=True, exist_ok=True)
        prepare = tokenize if name == "cnndm_uncased" else str
        for split, size in sizes.items():
            rows = source[split].shuffle(seed=0).take(min(size, len(source[split])))
            with lzma.open(options.data / name / f"{split}.jsonl.xz", "xt", encoding="utf-8") as file:
                for row in rows:
                    if row["article"].strip() and row["highlights"].strip():  # a few articles are empty
                        texts = {"document": prepare(row["article"]), "summary": prepare(row["highlights"])}
                        print(json.dumps({"id": row["id"], **texts}, ensure_ascii=False), file=file)


if __name__ == "__main__":
    main()
