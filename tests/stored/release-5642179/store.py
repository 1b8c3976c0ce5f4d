"""Stores what a user of release 5642179 has: models, an index, recipes, unfinished runs, and the manual.

It runs in a checkout of that release, and writes files.tar.xz, results.json and flags.json beside itself:

    PYTHONPATH=.:tests python PATH/TO/store.py

What it stored is never made again. For a later release, copy this script into a new folder.
"""

import json
import os
import shutil
import tarfile
import tempfile
from contextlib import suppress
from pathlib import Path
from unittest.mock import patch

import torch
import transformers
import yaml
from stored_models import SIZES, outputs, record_for
from stored_release import flags
from tiny.bases import RECORDS, save_tiny_bart, save_tiny_bert
from tiny.hier_gru import DENSE_STYLE, save_tiny_reranker
from tiny.seq_copy import DELETING

import gistkit
from gistkit.modeling import loading
from gistkit.modeling.registry import build
from gistkit.prediction.ledger import Ledger
from gistkit.training import train
from gistkit.training.folders import RunFolders
from gistkit.training.trainer import RecipeTrainer
from gistkit_cli.app import app

HERE = Path(__file__).resolve().parent
CHECKOUT = Path(gistkit.__file__).resolve().parents[1]
DOCUMENT, QUERY = RECORDS[0]["document"], RECORDS[0]["query"]
SENTENCE = "The council closed the old bridge on Monday after engineers found cracks in two piers."

HEADLINE = SIZES["seq_copy"] | DELETING | {"needs_size": 8}
ANSWERER = DENSE_STYLE | {"reranker": "reranker", "breadth_threshold": 9.0, "coverage_weight": 0.5}
#: By folder: the model type, its base and its settings. The folder's name ends in its format.
MODELS = {
    "guided_moe-1": ("guided_moe", "bart", SIZES["guided_moe"] | {"dropout": 0.0}),
    "bert_ext-1": ("bert_ext", "bert", SIZES["bert_ext"]),
    "match_sum-1": ("match_sum", "bert", {}),
    "hier_gru-1": ("hier_gru", "bert", SIZES["hier_gru"]),
    "hier_gru-2": ("hier_gru", "bert", SIZES["hier_gru"] | ANSWERER),
    "seq_copy-1": ("seq_copy", None, SIZES["seq_copy"]),
    "seq_copy-2": ("seq_copy", "bert", HEADLINE),
}
#: By model type: a text, and the options of each call.
CALLS = {
    "guided_moe": (DOCUMENT, [{}, {"max_words": 12}, {"guidance": ["Repairs will cost 4 million pounds."]}]),
    "bert_ext": (DOCUMENT, [{}, {"max_words": 20}]),
    "match_sum": (DOCUMENT, [{}]),
    "hier_gru": (DOCUMENT, [{"query": QUERY, "sentences": 2}, {"query": QUERY, "max_words": 20}]),
    "seq_copy": (SENTENCE, [{}, {"max_words": 5}]),
}
STARTERS = {"key-sentences": "exports/bert_ext-1", "query-scorer": "exports/hier_gru-2"}


def write_rows(file, rows):
    Path(file).write_text("".join(json.dumps(row) + "\n" for row in rows))


def brief(result):
    """A result's text, and the spans that each sentence cites."""
    spans = [[[s["start"], s["end"]] for s in sentence["sources"]] for sentence in result["sentences"]]
    return {"summary_text": result["summary_text"], "spans": spans}


def memorize(model, processor, records):
    """Train until the model writes words, so that its stored result does not hang on a rounding."""
    batch = processor.collate([processor.encode_record(record) for record in records])
    optimizer = torch.optim.Adam(model.parameters(), lr=0.02)
    for _ in range(300):
        optimizer.zero_grad()
        model(**batch).loss.backward()
        optimizer.step()


def store_exports():
    for name, (model_type, base, config) in MODELS.items():
        torch.manual_seed(0)
        model, processor = build(model_type, base, None, config, {}, RECORDS)
        for parameter in model.parameters():  # so that no part is zero, or the copy of another
            parameter.data += 0.3 * torch.randn_like(parameter)
        if model_type == "guided_moe":
            memorize(model.eval(), processor, [{"document": DOCUMENT, "summary": RECORDS[0]["summary"]}])
        if model_type == "seq_copy":
            memorize(
                model.eval(),
                processor,
                [{"document": SENTENCE, "summary": "council closed old bridge on Monday"}],
            )
        assert model.config.format_version == int(name[-1])
        model.save_pretrained(f"exports/{name}")
        processor.save_pretrained(f"exports/{name}")

    found = {}
    for name, (model_type, _, _) in MODELS.items():
        folder, record, (text, calls) = f"exports/{name}", record_for(model_type), CALLS[model_type]
        ours = gistkit.pipeline(model=folder, check=False)
        theirs = transformers.pipeline("summarization", model=folder, trust_remote_code=True)
        found[name] = {
            "record": record,
            "outputs": outputs(folder, record),
            "text": text,
            "calls": calls,
            "gistkit": [brief(ours(text, **options)[0]) for options in calls],
            "transformers": [brief(theirs(text, **options)[0]) for options in calls],
        }
    return found


def store_guarded():
    """A headline folder with `guarded: true` and a `cut_penalty`, and some texts for it."""
    source = CHECKOUT / "tests/stored/release-0.1.0/headline"
    texts = [call["text"] for call in json.loads((source / "expected.json").read_text())["calls"]]
    model, processor = loading.load(source, "cpu")
    model.save_pretrained("guarded")
    processor.save_pretrained("guarded")
    return {"texts": texts}


def store_index():
    record = {"documents": [{"text": row["document"]} for row in RECORDS], "query": QUERY}
    [result] = gistkit.pipeline(model="exports/hier_gru-2")(record, index="index", scores=True)
    return {"record": record, "result": brief(result), "scores": [one["score"] for one in result["scores"]]}


def store_training():
    """Each recipe's run, stopped after step 2 of 4, and the loss of the model that a whole run gives."""
    write_rows("training.jsonl", RECORDS)
    guided = {
        "type": "guided_moe",
        "base": "bart",
        "config": SIZES["guided_moe"],
        "generation": {"max_length": 20},
    }
    noam = {"schedule": "noam", "rates": [{"match": r"^encoder\.", "learning_rate": 0.1, "warmup_steps": 4}]}
    recipes = {
        "full": {"model": guided, "data": {"train": "training.jsonl", "hold_out": 0.25}, **noam},
        "lora": {"model": guided, "lora": {"r": 2}},
        "headline": {
            "model": {"type": "seq_copy", "base": "bert", "config": HEADLINE},
            "lora": {"r": 2},
            "starter": True,
        },
    }
    training = {"max_steps": 4, "save_steps": 2, "warmup_steps": 1, "learning_rate": 0.03}
    training |= {"per_device_train_batch_size": 2, "use_cpu": True, "disable_tqdm": True}
    step, begin, found = RecipeTrainer.training_step, RunFolders.__init__, {}

    def stop_after_two_steps(self, *args, **kwargs):
        if self.state.global_step == 2:
            raise KeyboardInterrupt
        return step(self, *args, **kwargs)

    def with_relative_paths(self, recipe):  # A checkpoint names its folder.
        begin(self, recipe)
        self.checkpoints = self.checkpoints.relative_to(Path.cwd())

    for name, sections in recipes.items():
        best = {"metric_for_best_model": "loss"} if name == "full" else {}
        recipe = {"data": {"train": "training.jsonl"}, "training": training | best} | sections
        Path(f"{name}.yaml").write_text(yaml.safe_dump(recipe))
        whole, record = (
            train(f"{name}.yaml", [f"training.output_dir=whole/{name}"]),
            record_for(sections["model"]["type"]),
        )
        found[name] = {"record": record, "loss": outputs(whole, record)["loss"]}
        with patch.object(RecipeTrainer, "training_step", stop_after_two_steps), suppress(KeyboardInterrupt):
            with patch.object(RunFolders, "__init__", with_relative_paths):
                train(f"{name}.yaml")
    shutil.move("whole/headline/starter", "starter")
    shutil.rmtree("whole")
    return found


def store_predictions():
    """Two runs that stopped after one batch, whose second row is in the journal and not yet in the output."""
    rows = [{"id": row["id"], "document": row["document"]} for row in RECORDS]
    write_rows("predicting.jsonl", [rows[0], rows[2], rows[1], {"id": "short", "document": SENTENCE}])
    for file in Path(
        "exports/bert_ext-1"
    ).iterdir():  # A run notes these times, of which tar keeps the seconds.
        os.utime(file, (1_700_000_000, 1_700_000_000))
    commands = {
        "lead.jsonl": ["--method", "extractive", "--extractor", "lead", "--sentences", "1"],
        "folder.jsonl": ["--model", "exports/bert_ext-1", "--max-words", "20"],
    }
    publish, found = Ledger.publish, {}

    def stop(self):
        publish(self)
        raise KeyboardInterrupt

    for output, options in commands.items():
        command = ["predict", "predicting.jsonl", "--output", output, "--batch-size", "2", *options]
        app(command, standalone_mode=False)
        whole = [json.loads(line) for line in Path(output).read_text().splitlines()]
        with patch.object(Ledger, "publish", stop):
            app([*command, "--overwrite"], standalone_mode=False)
        Path(f".{output}.run/lock").unlink(missing_ok=True)
        found[output] = {"command": command, "summaries": {row["id"]: row["summary_text"] for row in whole}}
    return found


def copy_from_checkout():
    shutil.copytree(CHECKOUT / "gistkit/recipes", "recipes")
    for folder in ("docs", "examples", "model_cards"):
        shutil.copytree(
            CHECKOUT / folder, f"manual/{folder}", ignore=shutil.ignore_patterns("*.png", "__pycache__")
        )
    shutil.copy(CHECKOUT / "README.md", "manual")


def pack(archive):
    """Sorted by name, so that the copies of a code file lie together and compress to almost nothing."""
    files = sorted((file for file in Path().rglob("*") if file.is_file()), key=lambda file: (file.name, file))
    private = [os.fsencode(folder) for folder in (Path.cwd(), CHECKOUT, Path.home() / ".cache")]
    with tarfile.open(archive, "w:xz", preset=9) as packed:
        for file in files:
            assert not any(folder in file.read_bytes() for folder in private), file
            packed.add(file, filter=lambda member: member.replace(uid=0, gid=0, uname="", gname="", deep=False))


def main():
    save_tiny_bart("bart", d_model=8, encoder_ffn_dim=8, decoder_ffn_dim=8, max_position_embeddings=128)
    save_tiny_bert("bert", hidden_size=8, intermediate_size=8, num_hidden_layers=1)
    save_tiny_reranker("reranker", "bert")
    load = loading.load
    loading.load = lambda name, *args, **kwargs: load(STARTERS.get(name, name), *args, **kwargs)
    results = {
        "exports": store_exports(),
        "guarded": store_guarded(),
        "index": store_index(),
        "training": store_training(),
        "predictions": store_predictions(),
    }
    record = record_for("seq_copy")
    results["starter"] = {"record": record, "outputs": outputs("starter", record)}
    shutil.rmtree("reranker")
    copy_from_checkout()
    pack(HERE / "files.tar.xz")
    # One entry a line.
    for name, values in {"results": results, "flags": flags()}.items():
        parts = (
            f'"{key}": {{\n'
            + ",\n".join(f" {json.dumps(k)}: {json.dumps(v)}" for k, v in entries.items())
            + "\n}"
            for key, entries in values.items()
        )
        (HERE / f"{name}.json").write_text("{\n" + ",\n".join(parts) + "\n}\n")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        os.chdir(scratch)
        main()
