"""Judges that need no download."""

import torch
from transformers import AutoTokenizer, DebertaV2Config, DebertaV2ForSequenceClassification

from gistkit.grounding.judges import Judge

from .bases import base_folder

YES, NO = 0.98, 0.02


class Trusting(Judge):
    """Passes every claim, whatever its names and numbers, so that no summary is repaired."""

    name = "trusting"
    languages = None
    absent = misplaced = 0.0

    def read(self, pairs):
        return [YES for _ in pairs]


class Doubting(Judge):
    """Rejects the claims that hold one of its words, and notes what it was given to read."""

    def __init__(self, *words):
        self.words, self.pairs = words, []

    def read(self, pairs):
        self.pairs += pairs
        return [NO if any(word in claim for word in self.words) else YES for _, claim in pairs]


def save_tiny_deberta(folder, labels=("entailment", "neutral", "contradiction"), favours=None):
    """A two-layer DeBERTa-v3 classifier. It all but surely gives the label that it `favours`."""
    tokenizer = AutoTokenizer.from_pretrained(base_folder("bert"))
    sizes = {"hidden_size": 32, "num_hidden_layers": 2, "num_attention_heads": 4, "intermediate_size": 64}
    sizes |= {"vocab_size": len(tokenizer), "max_position_embeddings": 128, "position_buckets": 16}
    v3 = {"relative_attention": True, "share_att_key": True, "pos_att_type": ["p2c", "c2p"]}
    v3 |= {"norm_rel_ebd": "layer_norm", "position_biased_input": False}
    config = DebertaV2Config(**sizes, **v3, initializer_range=0.3, id2label=dict(enumerate(labels)))
    torch.manual_seed(0)
    model = DebertaV2ForSequenceClassification(config).eval()
    if favours:
        model.classifier.bias.data[labels.index(favours)] = 20
    model.save_pretrained(folder)
    tokenizer.save_pretrained(folder)
    return str(folder)
