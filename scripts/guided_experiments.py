"""The experiments of Wei and Wang (2024), from a recipe, at any size.

Each variant is trained by `gistkit train`, so a stopped run resumes, and a finished one is not repeated.
Guidance reaches a model only through its guidance attention: the attention bias is off.
"""

import argparse
import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from news_runs import Row, gain, rouge, table_head, table_row, three_scores

from gistkit.evaluation.ngrams import repeated_ngrams
from gistkit.loading import load
from gistkit.reading import read_records
from gistkit.selection import load_extractor
from gistkit.tokenization.records import parse_record
from gistkit.training import train
from gistkit.training.recipe import load_recipe

KEY_SENTENCES_ONLY = "key-sentences-only"
VARIANTS = {  # guidance attention, and experts
    "neither": (False, 1),
    "experts": (False, 4),
    "guidance": (True, 1),
    "both": (True, 4),
    KEY_SENTENCES_ONLY: (False, 1),
}
CASES = 3


def key_sentences(rows: Sequence[Row], extractor: str) -> list[list[str]]:
    """Each row's guidance. Only the oracle is shown the reference."""
    if extractor == "none":
        return [[] for _ in rows]
    select = load_extractor(extractor)
    records = [
        parse_record(row if extractor == "oracle" else {"documents": row["documents"]}) for row in rows
    ]
    return [[record.sentences[i].text for i in sorted(select(record).chosen)] for record in records]


def with_documents(row: Row) -> dict[str, Any]:
    record = parse_record(row)
    return {"documents": [document.text for document in record.documents], "summary": record.references[0]}


def train_variant(variant: str, recipe: str, overrides: Sequence[str], folder: Path) -> Path:
    guided, experts = VARIANTS[variant]
    changes = [
        *overrides,
        f"model.config.guidance_attention={guided}",
        f"model.config.num_experts={experts}",
        f"training.output_dir={folder / variant}",
        "data.validation=[]",  # the steps are equal, and the last one counts
    ]
    absent = [part for part, there in [("guidance", guided), ("router", experts > 1)] if not there]
    rates = [vars(r) for r in load_recipe(recipe, overrides).rates if not any(p in r.match for p in absent)]
    changes += [f"rates={json.dumps(rates)}", f"data.guidance_only={variant == KEY_SENTENCES_ONLY}"]
    if not (folder / variant / "run.json").is_file():
        train(recipe, changes)
    return folder / variant


def run_variant(folder: Path, rows: Sequence[Row], extractors: Sequence[str], size: int) -> dict[str, Any]:
    """The summaries and the experts' load under each extractor that the variant can use."""
    model, processor = load(folder)
    model.tune()
    runs = {}
    for extractor in ["none", *extractors]:
        only_keys = folder.name == KEY_SENTENCES_ONLY
        if (extractor == "none") if only_keys else (extractor != "none" and not processor.guidance_attention):
            continue
        guidance = key_sentences(rows, extractor)
        records = [
            parse_record(" ".join(keys) if only_keys else {"documents": row["documents"]}, guidance=keys)
            for row, keys in zip(rows, guidance, strict=True)
        ]
        summaries = []
        for start in range(0, len(rows), size):
            sources = [processor.encode_source(record, []) for record in records[start : start + size]]
            batch = {name: tensor.to(model.device) for name, tensor in processor.collate(sources).items()}
            found = model.generate(**batch)
            summaries += map(processor.decode_prediction, found.tolist())
            written = found[:, 1:].masked_fill(found[:, 1:] == model.config.pad_token_id, -100)
            model.requires_grad_(False)(**batch, labels=written)  # counts the experts' tokens
        load_of = model.pop_expert_load()
        shares = None if load_of is None else load_of.tolist()
        runs[Path(extractor).name] = {"summaries": summaries, "guidance": guidance, "expert_load": shares}
    return runs


def report(folder: Path, rows: Sequence[Row]) -> None:
    files = {variant: folder / f"{variant}.json" for variant in VARIANTS}
    runs = {variant: json.loads(file.read_text()) for variant, file in files.items() if file.is_file()}
    unguided = {v: rouge(some["none"]["summaries"], rows) for v, some in runs.items() if "none" in some}
    heads = ("ROUGE-1 / 2 / Lsum", "over neither", "over its own unguided", "repeated 1- / 2-grams, %")
    print(table_head("variant", "guidance", *heads, "experts' load, least to most"))
    for variant, some in runs.items():
        for extractor, run in some.items():
            scores = rouge(run["summaries"], rows)
            over_neither = (
                gain(scores, unguided["neither"]) if unguided.keys() - {variant} >= {"neither"} else ""
            )
            over_own = gain(scores, unguided[variant]) if variant in unguided and extractor != "none" else ""
            repeated = " / ".join(
                f"{value:.1f}" for value in [*repeated_ngrams(run["summaries"]).values()][:2]
            )
            shares = [share for layer in run["expert_load"] or [] for share in layer]
            spread = f"{min(shares):.0%} to {max(shares):.0%}" if shares else ""
            print(
                table_row(variant, extractor, three_scores(scores), over_neither, over_own, repeated, spread)
            )
    for number, row in enumerate(rows[:CASES]):
        print(f"\nReference: {' '.join(row['summary'].split())}")
        print(table_head("variant", "guidance", "key sentences", "summary"))
        for variant in [name for name in ("neither", "both") if name in runs]:
            for extractor, run in runs[variant].items():
                print(
                    table_row(variant, extractor, " ".join(run["guidance"][number]), run["summaries"][number])
                )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("test", type=Path, help="the test records")
    parser.add_argument("folder", type=Path, help="for the models and their summaries")
    parser.add_argument("overrides", nargs="*", help="changes to the recipe, such as data.folder=DATA")
    parser.add_argument("--recipe", default="guided-moe-upcycled")
    parser.add_argument("--variants", nargs="*", choices=VARIANTS, default=VARIANTS, help="none: only report")
    parser.add_argument(
        "--extractors", nargs="+", default=["oracle", "key-sentences"], help="names or folders"
    )
    parser.add_argument("--rows", type=int, default=100)
    parser.add_argument("--batch-size", type=int, default=8)
    arguments = parser.parse_args()

    rows = [*map(with_documents, read_records(arguments.test, limit=arguments.rows))]
    arguments.folder.mkdir(parents=True, exist_ok=True)
    for variant in arguments.variants:
        trained = train_variant(variant, arguments.recipe, arguments.overrides, arguments.folder)
        runs = run_variant(trained, rows, arguments.extractors, arguments.batch_size)
        (arguments.folder / f"{variant}.json").write_text(json.dumps(runs))
    report(arguments.folder, rows)


if __name__ == "__main__":
    main()
