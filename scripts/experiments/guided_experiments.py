"""The experiments of Wei and Wang (2024), from a recipe, at any size.

Each variant is trained by `gistkit train`, so a stopped run resumes, and a finished one is not repeated.
Guidance reaches a model only through its guidance attention: the attention bias is off.
"""

import argparse
import json
from collections.abc import Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any

import torch
from news_runs import Row, gain, kept, key_sentences, rouge, table_head, table_row, three_scores

from gistkit.evaluation.ngrams import repeated_ngrams
from gistkit.modeling.base import IGNORED
from gistkit.modeling.loading import choose_device, load, set_precision
from gistkit.reading import read_records
from gistkit.records import Record, parse_record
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
NONE = "none"
CASES = 3
Guidance = list[list[str]]  # each row's key sentences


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


def summarize(
    model: Any, processor: Any, records: Sequence[Record], size: int
) -> tuple[list[str], list[list[float]] | None]:
    """The summaries, and each expert's share of their tokens in each layer."""
    summaries: list[str] = []
    for start in range(0, len(records), size):
        sources = [processor.encode_source(record, []) for record in records[start : start + size]]
        batch = {name: tensor.to(model.device) for name, tensor in processor.collate(sources).items()}
        with torch.no_grad():
            encoded = model.encoder(**batch)
            found = model.generate(**batch, encoder_outputs=encoded)
            if model.config.num_experts > 1:  # a pass with labels counts the experts' tokens
                written = found[:, 1:].masked_fill(found[:, 1:] == model.config.pad_token_id, IGNORED)
                model(encoder_outputs=encoded, labels=written)
        summaries += map(processor.decode_prediction, found.tolist())
    shares = model.pop_expert_load()
    return summaries, None if shares is None else shares.tolist()


def run_variant(
    folder: Path, rows: Sequence[Row], guidance: Mapping[str, Guidance], precision: str, size: int
) -> dict[str, Any]:
    """The summaries and the experts' load under each guidance that the variant can use."""
    model, processor = load(folder, choose_device(None, precision))
    set_precision(model, precision)
    only_keys = folder.name == KEY_SENTENCES_ONLY
    runs = {}
    for name, chosen in guidance.items():
        if (name == NONE) if only_keys else (name != NONE and not processor.guidance_attention):
            continue
        records = [
            parse_record(" ".join(keys) if only_keys else {"documents": row["documents"]}, guidance=keys)
            for row, keys in zip(rows, chosen, strict=True)
        ]
        summaries, shares = summarize(model, processor, records, size)
        runs[name] = {"summaries": summaries, "guidance": chosen, "expert_load": shares}
    return runs


def report(folder: Path, rows: Sequence[Row]) -> None:
    files = {variant: folder / f"{variant}.json" for variant in VARIANTS}
    runs = {variant: json.loads(file.read_text()) for variant, file in files.items() if file.is_file()}
    unguided = {v: rouge(some[NONE]["summaries"], rows) for v, some in runs.items() if NONE in some}
    heads = ("ROUGE-1 / 2 / Lsum", "over neither", "over its own unguided", "repeated 1- / 2-grams, %")
    print(table_head("variant", "guidance", *heads, "experts' load, least to most"))
    for variant, some in runs.items():
        for extractor, run in some.items():
            scores = rouge(run["summaries"], rows)
            over_neither = (
                gain(scores, unguided["neither"]) if unguided.keys() - {variant} >= {"neither"} else ""
            )
            over_own = gain(scores, unguided[variant]) if variant in unguided and extractor != NONE else ""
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
    parser.add_argument("--precision", default="float32", help="for generation")
    parser.add_argument("--batch-size", type=int, default=20)
    arguments = parser.parse_args()

    rows = [*map(with_documents, read_records(arguments.test, limit=arguments.rows))]
    folder, guidance = arguments.folder, {NONE: [[] for _ in rows]}
    for extractor in arguments.extractors:
        name = Path(extractor).name
        guidance[name] = kept(folder / "key sentences", name, partial(key_sentences, rows, extractor))
    for variant in arguments.variants:
        trained = train_variant(variant, arguments.recipe, arguments.overrides, folder)
        kept(
            folder,
            variant,
            partial(run_variant, trained, rows, guidance, arguments.precision, arguments.batch_size),
        )
    report(folder, rows)


if __name__ == "__main__":
    main()
