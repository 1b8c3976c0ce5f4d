"""Another writer in gistkit, stock transformers and CTranslate2, side by side on the CPU.

Each system reads the same tokens of two articles, one at a time, and writes 64 by greedy search. Needs the
`experiments` extra.
"""

import argparse
import tempfile
from collections.abc import Callable, Iterator
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any

import torch
from benchmark_runners import TOKENS, articles, fastest

from gistkit.modeling.kernels.tuning import drafting
from gistkit.modeling.pretrained import load_writer, set_precision

Timed = Callable[[list[int]], tuple[float, Any]]  # from a prompt, the seconds and what was written


def prompts(data: Path, tokenizer: Any) -> Iterator[list[int]]:
    for text in islice(articles(data, most_words=360), 2):
        asked = f"Summarize this article:\n\n{text}"
        if tokenizer.chat_template:
            turn = [{"role": "user", "content": asked}]
            yield tokenizer.apply_chat_template(turn, add_generation_prompt=True, return_dict=False)
        else:
            yield tokenizer(asked).input_ids


def with_transformers(name: str, precision: str | None) -> Timed:
    """Without a precision, the stock model in float32."""
    model = load_writer(name)[0].float()
    search = {"do_sample": False, "max_new_tokens": TOKENS}
    if precision:
        set_precision(model, precision)
        search |= drafting(model, 1, search)

    def write(ids: list[int]) -> list[int]:
        # A model that would end sooner writes on, so that every system has as much to do.
        ends = model.generation_config.eos_token_id
        return model.generate(torch.tensor([ids]), suppress_tokens=[ends], **search)[0, -TOKENS:].tolist()

    return lambda ids: fastest(partial(write, ids), 1)


def with_ctranslate2(name: str, precision: str) -> Timed:
    import ctranslate2

    model, tokenizer = load_writer(name)
    translates = model.config.is_encoder_decoder
    with tempfile.TemporaryDirectory() as folder:
        ctranslate2.converters.TransformersConverter(name).convert(folder, quantization=precision, force=True)
        kind = ctranslate2.Translator if translates else ctranslate2.Generator
        runner = kind(folder, compute_type=precision, intra_threads=torch.get_num_threads())

    def write(ids: list[int]) -> Any:
        batch = [tokenizer.convert_ids_to_tokens(ids)]
        if translates:
            lengths = {"min_decoding_length": TOKENS, "max_decoding_length": TOKENS}
            return runner.translate_batch(batch, beam_size=1, **lengths)
        return runner.generate_batch(
            batch, min_length=TOKENS, max_length=TOKENS, include_prompt_in_result=False
        )

    return lambda ids: fastest(partial(write, ids), 1)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="news records")
    parser.add_argument("model", help="a Hub id")
    parser.add_argument("--repeats", type=int, default=2, help="the fastest counts")
    arguments = parser.parse_args()

    name, tokenizer = arguments.model, load_writer(arguments.model)[1]
    asked = [*prompts(arguments.data, tokenizer)]
    systems = {
        "stock, float32": partial(with_transformers, name, None),
        "gistkit, float32": partial(with_transformers, name, "float32"),
        "gistkit, int8": partial(with_transformers, name, "int8"),
        "CTranslate2, int8": partial(with_ctranslate2, name, "int8"),
    }
    print(f"Prompts of {[*map(len, asked)]} tokens\n| system | an article, s | same tokens as stock |")
    expected = None
    for system, start in systems.items():
        write = start()
        write(asked[0][:32])  # Weights are packed when they are first used.
        runs = [[write(ids) for _ in range(arguments.repeats)] for ids in asked]
        seconds = sum(min(seconds for seconds, _ in run) for run in runs) / len(runs)
        written = [run[0][1] for run in runs]
        expected = expected or written
        same = written == expected if "float32" in system else ""
        print(f"| {system} | {seconds:.1f} | {same} |", flush=True)


if __name__ == "__main__":
    main()
