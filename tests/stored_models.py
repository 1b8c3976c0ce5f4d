"""Stores a tiny model of each type, with its outputs, in format 1.

    PYTHONPATH=tests python tests/stored_models.py

Run it for a new model type. Stored folders are never made again: they are what users have.
"""

import json
import tempfile
from pathlib import Path

import torch
from tiny.bases import RECORDS, save_tiny_bart, save_tiny_bert

from gistkit.modeling.loading import load
from gistkit.modeling.model_types import MODEL_TYPES
from gistkit.modeling.registry import build

STORED = Path(__file__).with_name("stored")
SIZES = {
    "guided_moe": {"num_experts": 2, "guidance_attention": True},
    "bert_ext": {"sentence_size": 8, "sentence_heads": 2, "sentence_ffn_size": 8, "use_features": True},
    "match_sum": {},
    "hier_gru": {"gru_size": 4, "context_size": 4},
    "seq_copy": dict.fromkeys(
        ("embedding_size", "encoder_size", "hidden_size", "attention_size", "pointer_size"), 8
    ),
}


def outputs(folder, record):
    """What a saved model generates for a record, and its loss on the record's summary."""
    model, processor = load(folder, "cpu")
    batch = processor.collate([processor.encode_record(record)])
    with torch.no_grad():
        return {"generated": model.generate(**batch)[0].tolist(), "loss": model(**batch).loss.item()}


def record_for(model_type):
    document, query, summary = (RECORDS[0][key] for key in ("document", "query", "summary"))
    if model_type == "seq_copy":
        return {"document": "The council closed the old bridge on Monday.", "summary": "Old bridge closed"}
    steering = {
        "guided_moe": {"guidance": ["Repairs will cost 4 million pounds."]},
        "hier_gru": {"query": query},
    }
    return {"document": document, "summary": summary, **steering.get(model_type, {})}


def store(model_type, bases):
    folder = STORED / "format-1" / model_type
    folder.mkdir(parents=True)
    torch.manual_seed(0)
    model, processor = build(
        model_type, bases.get(model_type, bases["bert"]), None, SIZES[model_type], {}, RECORDS
    )
    for parameter in model.parameters():  # so that no part is zero, or the copy of another
        parameter.data += 0.3 * torch.randn_like(parameter)
    model.save_pretrained(folder)
    processor.save_pretrained(folder)
    for code in folder.glob("*.py"):  # gistkit reads a folder with its own code
        code.unlink()
    record = record_for(model_type)
    expected = {"record": record, **outputs(folder, record)}
    (folder / "expected.json").write_text(json.dumps(expected, indent=2) + "\n")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        bart = {"d_model": 8, "encoder_ffn_dim": 8, "decoder_ffn_dim": 8, "max_position_embeddings": 128}
        bases = {
            "guided_moe": save_tiny_bart(Path(scratch, "bart"), **bart),
            "bert": save_tiny_bert(
                Path(scratch, "bert"), hidden_size=8, intermediate_size=8, num_hidden_layers=1
            ),
            "seq_copy": None,
        }
        for model_type in MODEL_TYPES:
            store(model_type, bases)
