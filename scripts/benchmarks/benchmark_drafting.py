"""Greedy search with and without tokens drafted from the source, one input at a time.

It also counts the steps of beam search that the same drafts would save, if each beam had its own.
"""

import argparse
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any

import torch
from benchmark_runners import articles, fastest

import gistkit
from gistkit.modeling.kernels.drafting import continuation


def timed(model: Any, batch: Any, draft_tokens: int) -> tuple[float, list[int]]:
    model.draft_tokens = draft_tokens
    search = {"num_beams": 1, "length_penalty": 1.0, "early_stopping": False}
    return fastest(lambda: model.generate(**batch, **search)[0].tolist(), 2)


def foreseen_steps(model: Any, batch: Any) -> str:
    """A step needs no pass of the decoder only if the last pass drafted what every beam now holds."""
    source, steps, passes = batch["input_ids"][0].tolist(), [], 0

    def note(ids: Any, scores: Any) -> Any:
        steps.append(ids.tolist())
        return scores

    model.generate(**batch, logits_processor=[note])
    drafts: list[list[int]] = []
    for beams in steps:
        if not all(any(draft[: len(beam)] == beam for draft in drafts) for beam in beams):
            drafts = [beam + continuation(source, beam, type(model).draft_tokens) for beam in beams]
            passes += 1
    return f"{len(steps) - passes} of {len(steps)}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="news records")
    parser.add_argument("--rows", type=int, default=4, help="the first articles of 300 to 650 words")
    parser.add_argument("--precision", default="float32")
    arguments = parser.parse_args()
    summarize = gistkit.pipeline("abstractive", precision=arguments.precision, device="cpu")
    model, usual = summarize.model, summarize.model.draft_tokens
    print(
        "| tokens read | written | encoder, s | plain, s | drafted, s | same tokens | beam steps foreseen |"
    )
    for text in islice(articles(arguments.data), arguments.rows):
        batch = summarize.processor.tokenizer(text, truncation=True, max_length=1024, return_tensors="pt")
        (drafted, found), (plain, expected) = timed(model, batch, usual), timed(model, batch, 0)
        with torch.no_grad():
            encoder, _ = fastest(partial(model.encoder, **batch), 2)
        seconds = (f"{one:.2f}" for one in (encoder, plain, drafted))
        cells = batch["input_ids"].shape[1], len(found), *seconds, found == expected
        print("|", " | ".join(map(str, cells)), "|", foreseen_steps(model, batch), "|", flush=True)


if __name__ == "__main__":
    main()
