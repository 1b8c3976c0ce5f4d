"""How often three picked sentences hold a question's answer, and how often `answered` is right.

    python scripts/experiments/measure_questions.py DATA/questions/test.jsonl.xz

Each row has `documents`, a `query`, its `query_language`, and the `answer`, which is null where the
documents do not hold it. Neither of the last two reaches the model.
"""

import argparse
from collections.abc import Mapping, Sequence
from typing import Any

import datasets

import gistkit

Row = Mapping[str, Any]


def share(flags: Sequence[bool]) -> str:
    return f"{sum(flags) / len(flags):.0%} ({sum(flags)} of {len(flags)})" if flags else ""


def table(rows: Sequence[Row], results: Sequence[Row]) -> str:
    languages = sorted({row["query_language"] for row in rows})
    groups = {name: [name] for name in languages} | {"all": languages}
    lines = [["language", "answer in the summary", "called unanswered: wrongly", "rightly"], ["---"] * 4]
    for name, members in groups.items():
        pairs = [pair for pair in zip(rows, results, strict=True) if pair[0]["query_language"] in members]
        found = [row["answer"] in result["summary_text"] for row, result in pairs if row["answer"]]
        refused = (
            [result["answered"] is False for row, result in pairs if bool(row["answer"]) == answerable]
            for answerable in (True, False)
        )
        lines.append([name, *map(share, (found, *refused))])
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)


def main(argv: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data")
    parser.add_argument("--model", default="query-scorer")
    parser.add_argument("--device")
    arguments = parser.parse_args(argv)
    rows = datasets.Dataset.from_json(arguments.data).to_list()
    summarize = gistkit.pipeline("extractive", arguments.model, device=arguments.device)
    results = summarize([{key: row[key] for key in ("documents", "query")} for row in rows], sentences=3)
    print(table(rows, results))


if __name__ == "__main__":
    main()
