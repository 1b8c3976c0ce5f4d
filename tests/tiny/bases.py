"""Tiny stand-ins for pretrained checkpoints, and a few records."""

import atexit
import shutil
import string
import tempfile
from functools import cache

import torch
from tokenizers.pre_tokenizers import ByteLevel
from transformers import BartConfig, BartForConditionalGeneration, BartTokenizer, BertConfig, BertModel
from transformers import BertTokenizer as WordPieces

RECORDS = [
    {
        "id": "bridge",
        "document": "The council closed the old bridge on Monday. Engineers found cracks in two piers. "
        "Buses will use the ring road until May. Repairs will cost 4 million pounds. "
        "Shops near the river fear a quiet spring. A ferry will carry walkers for free.",
        "query": "What will the repairs cost?",
        "summary": "Repairs to the old bridge will cost 4 million pounds.",
    },
    {
        "id": "library",
        "document": "A new library opened in the market square. It holds 30,000 books and a music room. "
        "Children queued for an hour before the doors opened. The roof makes its own power. "
        "The old building will become a clinic.",
        "query": "What happens to the old building?",
        "summary": "The old building will become a clinic.",
    },
    {
        "id": "storm",
        "document": "A storm cut power to nine villages overnight. Fallen trees blocked the coast road. "
        "Crews expect to restore power by Friday. Schools stay shut for two days. "
        "Nobody was hurt in the storm.",
        "query": "When will the power return?",
        "summary": "Crews expect power by Friday.",
    },
    {
        "id": "harvest",
        "document": "Farmers began the apple harvest a week early. A warm summer made the fruit small. "
        "Prices at the market rose by a tenth. Pickers are hard to find this year. "
        "The cider press opens in October.",
        "query": "How did prices change?",
        "summary": "Apple prices rose by a tenth.",
    },
]
_TEXTS = [record[key] for record in RECORDS for key in ("document", "query", "summary")]


def save_tiny_bart(folder, **config):
    """A two-layer BART with a byte-level tokenizer."""
    marks = ["<s>", "<pad>", "</s>", "<unk>", "<mask>"]
    blank = BartTokenizer(vocab={t: i for i, t in enumerate(marks + sorted(ByteLevel.alphabet()))}, merges=[])
    tokenizer = blank.train_new_from_iterator(_TEXTS, vocab_size=600, show_progress=False)
    sizes = {"d_model": 32, "max_position_embeddings": 256, "init_std": 0.2, "vocab_size": len(tokenizer)}
    for side in ("encoder", "decoder"):
        sizes |= {f"{side}_layers": 2, f"{side}_attention_heads": 4, f"{side}_ffn_dim": 64}
    torch.manual_seed(0)
    model = BartForConditionalGeneration(BartConfig(**sizes | config))
    for name, parameter in model.named_parameters():  # as in a trained model, no norm is an identity
        if "norm" in name or "bias" in name:
            parameter.data += 0.1 * torch.randn_like(parameter)
    model.generation_config.update(max_length=24, num_beams=2, no_repeat_ngram_size=3, forced_bos_token_id=0)
    model.save_pretrained(folder)
    tokenizer.save_pretrained(folder)
    return str(folder)


def save_tiny_bert(folder, **config):
    """A two-layer BERT that spells any ASCII word, and knows a few Chinese characters."""
    words = {word.strip(".,?") for text in _TEXTS for word in text.lower().split()}
    letters = string.ascii_lowercase + string.digits
    pieces = {*words, *letters, *string.punctuation, *(f"##{c}" for c in letters)}
    pieces |= set("的一是在不了有和人这中大为上个国我以要他时来用们生到作地于出就分对成会可，。")
    vocabulary = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *sorted(pieces)]
    tokenizer = WordPieces(vocab={token: i for i, token in enumerate(vocabulary)}, model_max_length=128)
    sizes = {"hidden_size": 32, "num_hidden_layers": 2, "num_attention_heads": 4, "intermediate_size": 64}
    sizes |= {"max_position_embeddings": 128, "vocab_size": len(tokenizer)}
    torch.manual_seed(0)
    BertModel(BertConfig(**sizes | config)).save_pretrained(folder)
    tokenizer.save_pretrained(folder)
    return str(folder)


@cache
def base_folder(kind):
    """The tiny "bart" or "bert", saved once a process."""
    folder = tempfile.mkdtemp(prefix=f"tiny-{kind}-")
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    return {"bart": save_tiny_bart, "bert": save_tiny_bert}[kind](folder)
