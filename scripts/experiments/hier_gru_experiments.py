"""The experiments of Zeng et al., by k-fold cross-validation and ROUGE recall, on any records with queries.

    python scripts/experiments/hier_gru_experiments.py DATA/dtels_events/train.jsonl.xz OUT

It trains the recipes hier-gru (once for each encoder), attsum and isolation on each fold, and writes
OUT/results.md (the methods, the encoders, the features, lambda) and OUT/lambda.png. The defaults are the
paper's size, for a GPU. --small is a size for two CPU cores.
"""

import argparse
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from matplotlib.figure import Figure
from query_cases import Case, changed, score_cases
from sklearn.model_selection import KFold
from transformers import Seq2SeqTrainer, set_seed

from gistkit.evaluation import score_rows
from gistkit.evaluation.bootstrap import interval
from gistkit.modeling.budgets import summary_text
from gistkit.modeling.registry import build
from gistkit.reading import read_records
from gistkit.selection.baselines import BASELINES
from gistkit.training.arguments import make_arguments
from gistkit.training.recipe import load_recipe

Row = dict[str, Any]
Scores = dict[str, Any]

RECALLS = {"ROUGE-1": "rouge1_recall", "ROUGE-2": "rouge2_recall", "ROUGE-L": "rougeL_recall"}
LAMBDAS = [step / 10 for step in range(1, 10)]
FEATURES = {
    "network": {"tfidf_weight": 0, "length_weight": 0, "recency_weight": 0},
    "+ TF-IDF": {"length_weight": 0, "recency_weight": 0},
    "+ length": {"recency_weight": 0},
    "+ recency": {},
}


@dataclass
class Size:
    """`layers` keeps only the first layers of an encoder, and freezes its embeddings."""

    encoders: Sequence[str] = ("nghuyong/ernie-1.0-base-zh", "google-bert/bert-base-chinese")
    records: int | None = None
    folds: int = 10
    layers: int | None = None
    overrides: Sequence[str] = ()


SMALL = Size(
    encoders=("sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2", "google-bert/bert-base-chinese"),
    records=60,
    folds=3,
    layers=1,
    overrides=(
        *("model.config.gru_size=64", "model.config.gru_layers=1", "model.config.context_size=128"),
        *("model.config.training_sentences=48", "model.config.training_window=16"),
        *("model.processor.max_sentence_tokens=48", "training.gradient_accumulation_steps=1"),
        *("training.num_train_epochs=2", "training.learning_rate=1e-3"),
    ),
)


def cross_validate(
    name: str, base: str, rows: list[Row], size: Size, max_words: int
) -> tuple[Any, list[Case]]:
    """The recipe's config, and every record as scored by a model that was not trained on it."""
    quiet = ["data.hold_out=null", "training.save_strategy=no", "training.logging_strategy=no"]
    recipe = load_recipe(name, [*quiet, *(size.overrides if name == "hier-gru" else ())])
    cases: list[Case] = []
    for train, test in KFold(size.folds, shuffle=True, random_state=0).split(rows):
        set_seed(0)
        model, processor = build("hier_gru", base, None, recipe.model.config, recipe.model.processor)
        if size.layers:
            model.encoder.encoder.layer = model.encoder.encoder.layer[: size.layers]
            model.encoder.embeddings.requires_grad_(False)
        with tempfile.TemporaryDirectory() as folder:
            inputs = [processor.encode_record(rows[index]) for index in train]
            arguments = make_arguments(recipe, Path(folder))
            Seq2SeqTrainer(model, arguments, data_collator=processor.collate, train_dataset=inputs).train()
        cases += score_cases(model.eval(), processor, [rows[index] for index in test], max_words)
    return model.config, cases


def recall(texts: list[str], cases: list[Case]) -> Scores:
    return score_rows(texts, [case.record.references for case in cases])


def recall_of(config: Any, cases: list[Case], **settings: Any) -> Scores:
    config = changed(config, **settings)
    return recall([case.summary(config) for case in cases], cases)


def run(rows: list[Row], size: Size, max_words: int) -> dict[str, dict[Any, Scores]]:
    """Each experiment's lines. All but the choice of encoder use the first encoder."""
    trained = {base: cross_validate("hier-gru", base, rows, size, max_words) for base in size.encoders}
    config, cases = trained[size.encoders[0]]
    methods = {}
    for name, select in BASELINES.items():
        choices = ((case.record, select(case.record, max_words=max_words).chosen) for case in cases)
        methods[name] = recall([summary_text(*choice, max_words) for choice in choices], cases)
    for name in ("isolation", "attsum"):
        methods[f"{name}, trained"] = recall_of(
            *cross_validate(name, size.encoders[0], rows, size, max_words)
        )
    return {
        "method": methods | {"hier-gru": recall_of(config, cases)},
        "encoder": {Path(base).name: recall_of(*result) for base, result in trained.items()},
        "features": {name: recall_of(config, cases, **settings) for name, settings in FEATURES.items()},
        "lambda": {value: recall_of(config, cases, mmr_lambda=value) for value in LAMBDAS},
    }


def table(title: str, lines: dict[Any, Scores]) -> str:
    rows = [[title, *RECALLS, "ROUGE-1, 95% interval"], ["---"] * 5]
    for name, scores in lines.items():
        low, high = interval(scores["rouge1_recall"])
        means = [f"{scores[key].mean():.1f}" for key in RECALLS.values()]
        rows.append([str(name), *means, f"{low:.1f} to {high:.1f}"])
    return "".join(f"| {' | '.join(row)} |\n" for row in rows)


def plot(lines: dict[float, Scores], file: Path) -> None:
    figure = Figure(figsize=(9, 2.6), layout="constrained")
    for axes, (name, key) in zip(figure.subplots(1, len(RECALLS)), RECALLS.items(), strict=True):
        axes.plot(list(lines), [scores[key].mean() for scores in lines.values()], marker="o")
        axes.set(xlabel="MMR's λ", title=f"{name} recall", xticks=LAMBDAS[::2])
    figure.savefig(file, dpi=100)


def main(argv: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data")
    parser.add_argument("out", type=Path)
    parser.add_argument("--small", action="store_true")
    parser.add_argument("--encoders", nargs="+")
    parser.add_argument("--records", type=int)
    parser.add_argument("--folds", type=int)
    parser.add_argument("--layers", type=int)
    parser.add_argument("--overrides", nargs="+", help="of the recipe hier-gru, like training.max_steps=100")
    parser.add_argument("--max-words", type=int, default=200)
    arguments = parser.parse_args(argv)
    start = vars(SMALL if arguments.small else Size())
    size = Size(**{name: getattr(arguments, name) or value for name, value in start.items()})

    rows = read_records(arguments.data, limit=size.records, require=("query", "summary"))
    results = run(rows, size, arguments.max_words)
    arguments.out.mkdir(parents=True, exist_ok=True)
    report = "\n".join(table(title, lines) for title, lines in results.items())
    (arguments.out / "results.md").write_text(report, encoding="utf-8")
    plot(results["lambda"], arguments.out / "lambda.png")
    print(report)


if __name__ == "__main__":
    main()
