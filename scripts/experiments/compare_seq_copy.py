"""Train SeqCopySummarizer's four variants for the same steps, and compare them on a test set.

Each variant leaves its model in OUT/NAME and its figures in OUT/NAME.json. One that has figures is not
trained again, so variants may run apart (--variants) and be tabled together afterwards.
"""

import argparse
import json
from collections import Counter
from collections.abc import Sequence
from itertools import groupby
from pathlib import Path
from typing import Any

from score_headlines import score

from gistkit.modeling.loading import load
from gistkit.reading import read_records
from gistkit.records import Record, parse_record
from gistkit.training import train

VARIANTS = {
    "attention": ("false", 0),
    "seass": ("true", 0),
    "word-copy": ("true", 1),
    "span-copy": ("true", 5),
}


def span_lengths(positions: Sequence[int], begins: Sequence[int]) -> list[int]:
    """The length of each copied span of one summary."""
    actions = [sum(begins[: step + 1]) for step, position in enumerate(positions) if position >= 0]
    return [len(list(tokens)) for _, tokens in groupby(actions)]


def measure(model: Any, processor: Any, records: Sequence[Record], batch_size: int) -> dict[str, Any]:
    """ROUGE, and the summaries' tokens: in all, by the length of the span that copied them, and in steps."""
    records = sorted(records, key=lambda record: len(record.documents[0].text))
    lines: list[str] = []
    copied: Counter[int] = Counter()
    tokens = steps = 0
    for first in range(0, len(records), batch_size):
        passages = [
            processor.read_passage(one.documents[0].text) for one in records[first : first + batch_size]
        ]
        inputs = processor.encode_passages(passages).to(model.device)
        found = model.generate(**inputs, return_dict_in_generate=True)
        rows = (part.tolist() for part in (found.sequences, found.copy_positions, found.action_begins))
        for passage, ids, positions, begins in zip(passages, *rows, strict=True):
            lines.append(processor.write(passage, ids, positions).text)
            for length in span_lengths(positions, begins):
                copied[length] += length
            tokens += ids.index(model.config.eos_token_id)
            steps += sum(begins) - 1  # the end mark is counted on neither side
    return {**score(lines, records), "tokens": tokens, "steps": steps, "copied": dict(sorted(copied.items()))}


def table(reports: dict[str, dict[str, Any]]) -> str:
    lines = [
        "| variant | ROUGE-1 / 2 / L | ROUGE-1 over the first words | words | tokens copied "
        "| in spans of 1 / 2 / 3 / 4 / 5 | steps saved |",
        "| --- " * 7 + "|",
    ]
    for name, report in reports.items():
        rouge = " / ".join(
            f"{report[k]['other'] + report[k]['mean']:.1f}" for k in ("rouge1", "rouge2", "rougeL")
        )
        shares = [report["copied"].get(str(length), 0) / report["tokens"] for length in range(1, 6)]
        gain, saved = report["rouge1"]["mean"], 1 - report["steps"] / report["tokens"]
        lines.append(
            f"| {name} | {rouge} | {gain:+.1f} | {report['words']:.1f} | {sum(shares):.0%} "
            f"| {' / '.join(f'{share:.0%}' for share in shares)} | {saved:.0%} |"
        )
    return "\n".join(lines)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("test", type=Path, help="the records to score on")
    parser.add_argument("out", type=Path)
    parser.add_argument("overrides", nargs="*", help="for the recipe, such as data.folder=DATA")
    parser.add_argument("--recipe", default="seq-copy-variants")
    parser.add_argument("--variants", nargs="+", choices=VARIANTS, default=list(VARIANTS))
    parser.add_argument("--rows", type=int, help="score on the first so many")
    parser.add_argument("--batch-size", type=int, default=64)
    arguments = parser.parse_args()

    records = [*map(parse_record, read_records(arguments.test, limit=arguments.rows))]
    for name in arguments.variants:
        folder, figures = arguments.out / name, arguments.out / f"{name}.json"
        if figures.is_file():
            continue
        if not (folder / "run.json").is_file():
            gate, span = VARIANTS[name]
            switches = [f"model.config.selective_gate={gate}", f"model.config.max_span_length={span}"]
            train(arguments.recipe, [*arguments.overrides, *switches, f"training.output_dir={folder}"])
        report = measure(*load(folder), records, arguments.batch_size)
        run = json.loads((folder / "run.json").read_text())
        figures.write_text(
            json.dumps({**report, "training_steps": run["steps"], "hardware": run["hardware"]})
        )

    files = {name: arguments.out / f"{name}.json" for name in VARIANTS}
    reports = {name: json.loads(file.read_text()) for name, file in files.items() if file.is_file()}
    if len(steps := {report["training_steps"] for report in reports.values()}) > 1:
        parser.error(f"The variants in {arguments.out} were trained for different steps: {sorted(steps)}.")
    print(f"{steps.pop()} training steps\n{table(reports)}")


if __name__ == "__main__":
    main()
