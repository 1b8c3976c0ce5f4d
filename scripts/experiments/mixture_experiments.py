"""Low-rank experts and trained guidance attention on the default model, over a mixture of kinds.

The encoder is frozen, so its states are computed once. Papers and reviews have no training rows, and show
what carries over. Training is guided by the oracle, and the test by an extractor.
"""

import argparse
import random
from collections.abc import Iterator, Sequence
from functools import cache, partial
from pathlib import Path
from typing import Any

import numpy as np
import torch
from measure_checker import read_rows
from news_runs import gain, kept, rouge, table_head, table_row, texts_of, unreferenced
from peft import LoraConfig, get_peft_model
from torch import Tensor, nn
from torch.nn import functional as F
from torch.nn.utils.rnn import pad_sequence
from transformers import get_linear_schedule_with_warmup

import gistkit
from gistkit.modeling.catalog import BART
from gistkit.modeling.guided_moe.experts import balance
from gistkit.modeling.guided_moe.stacks import GuidedEncoderOutput
from gistkit.modeling.kernels.decoding_cache import Memory
from gistkit.modeling.registry import build

TRAINED, UNSEEN = ("cnndm", "dialogsum", "meetings"), ("papers", "reviews")
#: The experts, their rank, whether there is guidance attention, and whether each starts on one kind.
VARIANTS = {
    "experts": (4, 8, True, False),
    "experts, each started on a kind": (4, 8, True, True),
    "dense LoRA": (1, 32, True, False),
    "experts, no guidance": (4, 8, False, False),
}
BATCH, RATE, BALANCE, GUIDANCE_DROPOUT, WINDOW = 4, 5e-4, 0.01, 0.3, 384

Row = dict[str, Any]


class LowRankExperts(nn.Module):
    """A shared feed-forward block. Each token takes one expert's low-rank change to both its matrices."""

    def __init__(self, shared: Any, experts: int, rank: int) -> None:
        super().__init__()
        self.fc1, self.fc2, self.activation, self.rank = shared.fc1, shared.fc2, shared.activation, rank
        inner, width = self.fc1.weight.shape
        self.router = nn.Linear(width, experts, bias=False)
        self.down = nn.ModuleList(nn.Linear(size, experts * rank, bias=False) for size in (width, inner))
        self.up = nn.ModuleList(nn.Linear(experts * rank, size, bias=False) for size in (inner, width))
        nn.init.normal_(self.router.weight, std=1e-3)
        for up in self.up:
            nn.init.zeros_(up.weight)
        self.forced: int | None = None
        self.counts = torch.zeros(experts)

    def forward(self, hidden: Tensor) -> Tensor:
        self.chances = self.router(hidden).float().softmax(-1)
        choice = self.chances.argmax(-1)
        choice = F.one_hot(choice if self.forced is None else choice.fill_(self.forced), len(self.counts))
        self.counts += choice.sum((0, 1))
        # The gate is worth 2, as LoRA's scale is, and still passes a gradient to the router.
        gate = (2 * choice * (1 + self.chances - self.chances.detach())).repeat_interleave(self.rank, -1)
        inner = self.activation(self.fc1(hidden) + self.up[0](self.down[0](hidden) * gate))
        return self.fc2(inner) + self.up[1](self.down[1](inner) * gate)


def passages(meetings: Sequence[Row]) -> Iterator[Row]:
    """Each point that people wrote down, with the lines around those that they linked to it."""
    for meeting in meetings:
        lines = meeting["document"].split("\n")
        for point in meeting["points"]:
            near = sorted({n + step for n in point["lines"] for step in range(-3, 4)} & {*range(len(lines))})
            if 60 <= len((text := "\n".join(lines[n] for n in near)).split()) <= 250:
                yield {"document": text, "summary": point["text"]}


def rows_of(data: Path, name: str, split: str, count: int) -> list[Row]:
    if name != "meetings":
        return read_rows(data, name, split, count)
    return random.Random(0).sample([*passages(read_rows(data, name, split, None))], count)


def upcycled(guided: bool) -> tuple[Any, Any]:
    config = {"guidance_attention": guided, "guidance_init_scale": 0.2, "own_top_layers": 0}
    model, processor = build("guided_moe", BART.name, BART.revision, config | {"guidance_strength": 0.0})
    model.generation_config.update(min_length=0, length_penalty=1.0)
    return model, processor


@cache
@torch.no_grad()
def encoded(data: Path, count: int) -> list[list[Row]]:
    """For each kind, its training rows: the states of the text and of the oracle's guidance, and labels."""
    model, processor = upcycled(guided=True)
    model.tune("bfloat16")
    processor.max_source_length, processor.max_target_length = WINDOW, 96

    def states(ids: list[int]) -> Tensor:
        return model.encoder._encode(torch.tensor([ids]), None, model.encoder.layers).states[0].bfloat16()

    none = states([model.config.bos_token_id])
    return [
        [
            {"text": states(row["input_ids"]), "oracle": states(row["oracle_input_ids"]), "none": none}
            | {"labels": torch.tensor(row["labels"])}
            for row in map(processor.encode_record, rows_of(data, name, "train", count))
        ]
        for name in TRAINED
    ]


def memory(states: list[Tensor]) -> Memory:
    mask = pad_sequence([torch.ones(len(one), dtype=torch.bool) for one in states], batch_first=True)
    return Memory(pad_sequence(states, batch_first=True).float(), mask)


def train(data: Path, steps: int, experts: int, rank: int, guided: bool, by_kind: bool) -> tuple[Any, Any]:
    """With `by_kind`, the first half of the steps teaches the router to give each kind its own expert."""
    kinds, rng = encoded(data, BATCH * steps // len(TRAINED)), random.Random(0)
    torch.manual_seed(0)
    model, processor = upcycled(guided)
    lora = get_peft_model(model, LoraConfig(r=8, lora_alpha=16, target_modules=r"decoder\..*attn\.\w+_proj"))
    for layer in model.decoder.layers:
        layer.ffn = LowRankExperts(layer.ffn, experts, rank)
    blocks, learning = (
        [one.ffn for one in model.decoder.layers],
        [p for p in model.parameters() if p.requires_grad],
    )
    optimizer = torch.optim.AdamW(learning, RATE)
    schedule = get_linear_schedule_with_warmup(optimizer, steps // 20, steps)
    for step in range(steps):
        turn, kind = divmod(step, len(kinds))
        rows, forced = kinds[kind][turn * BATCH :][:BATCH], kind if by_kind and 2 * step < steps else None
        for block in blocks:
            block.forced = forced
        guidance = [row["none" if rng.random() < GUIDANCE_DROPOUT else "oracle"] for row in rows]
        read = GuidedEncoderOutput(
            document=memory([row["text"] for row in rows]), guidance=memory(guidance) if guided else None
        )
        labels = pad_sequence([row["labels"] for row in rows], batch_first=True, padding_value=-100)
        with torch.autocast("cpu", torch.bfloat16):
            loss = model(encoder_outputs=read, labels=labels).loss
        chances, real = torch.stack([block.chances for block in blocks]), labels >= 0
        if forced is not None:
            loss = loss - 0.1 * chances[:, real, forced].log().mean()
        elif not by_kind:
            loss = loss + BALANCE * balance(chances, real)[0]
        loss.backward()
        nn.utils.clip_grad_norm_(learning, 1.0)
        optimizer.step()
        schedule.step()
        optimizer.zero_grad()
    print(f"{sum(map(torch.numel, learning)):,} trained parameters, last loss {loss.item():.2f}", flush=True)
    lora.merge_and_unload()
    return model, processor


def inputs_of(rows: Sequence[Row]) -> list[Row]:
    """Each text, cut to its best 600 words if it is a paper, with an extractor's three sentences."""
    extract, texts = gistkit.pipeline("extractive"), unreferenced(rows)
    for text in texts:
        if len(text.get("document", "").split()) > 2000:
            text["document"] = extract(text, max_words=600)[0]["summary_text"]
        text["guidance"] = [one["text"] for one in extract(text, sentences=3, kind="news")[0]["sentences"]]
    return texts


def written(inputs: dict[str, list[Row]], data: Path, steps: int, variant: str | None) -> Row:
    model, processor = train(data, steps, *VARIANTS[variant]) if variant else ("guided-bart", None)
    summarize = gistkit.pipeline(model=model, processor=processor, precision="int8", check=False)
    blocks = [one for one in summarize.model.modules() if isinstance(one, LowRankExperts)]
    found = {}
    for name, rows in inputs.items():
        for block in blocks:
            block.counts.zero_()
        texts = texts_of(summarize(rows if variant and VARIANTS[variant][2] else unreferenced(rows)))
        found[name] = {"texts": texts, "use": [(one.counts / one.counts.sum()).tolist() for one in blocks]}
    return found


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("folder", type=Path, help="keeps the summaries between runs")
    parser.add_argument("--steps", type=int, default=120)
    parser.add_argument("--rows", type=int, default=16)
    arguments = parser.parse_args()
    data, folder = arguments.data, arguments.folder
    tests = {name: rows_of(data, name, "test", arguments.rows) for name in (*TRAINED, *UNSEEN)}
    inputs = {name: kept(folder, name, partial(inputs_of, rows)) for name, rows in tests.items()}
    found = {
        variant: kept(folder, variant or "today", partial(written, inputs, data, arguments.steps, variant))
        for variant in (None, *VARIANTS)
    }
    print(table_head("", *tests))
    for variant, own in found.items():
        scores = [
            [rouge(one[name]["texts"], rows) for one in (own, found[None])] for name, rows in tests.items()
        ]
        print(
            table_row(
                variant or "guided-bart", *(f"{a['rouge1'].mean():.1f}, {gain(a, b)}" for a, b in scores)
            )
        )
    for variant in [*VARIANTS][:2]:
        uses = (np.mean(found[variant][name]["use"], 0) for name in tests)
        print(table_row(variant, *(" / ".join(f"{100 * share:.0f}" for share in use) for use in uses)))


if __name__ == "__main__":
    main()
