"""The default chat writer beside llama.cpp in Q4_0, on the CPU: the time, and the agreement with float32.

Both read the same tokens of news articles and search greedily. llama.cpp writes as many tokens as gistkit.
Nothing is cached between prompts, but for the template's opening within gistkit's batch.
Needs the `experiments` extra, and llama.cpp's libraries: see llama_cpp_peer.py.
"""

import argparse
import time
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from statistics import mean
from typing import Any

import torch
from llama_cpp_peer import LlamaCpp
from torch import Tensor, nn
from transformers import AutoModelForCausalLM

from gistkit.modeling.catalog import CHAT_WRITER
from gistkit.modeling.decoding import Decoder
from gistkit.modeling.kernels.onednn_linear import onednn_linear
from gistkit.modeling.pretrained import fetch, load_writer
from gistkit.reading import read_records

CASES = {  # tokens read, tokens written, texts in a batch
    "300+60": (300, 60, 1),
    "300+200": (300, 200, 1),
    "1500+60": (1500, 60, 1),
    "1500+200": (1500, 200, 1),
    "batch": (300, 60, 8),
}


def prompts(data: Path, tokenizer: Any, length: int, words: int) -> Iterator[tuple[list[int], str]]:
    """Requests of about `length` tokens, each for a summary of an article's start, with the reference."""

    def request(text: str) -> list[int]:
        turn = {"role": "user", "content": f"{text}\n\nSummarize the article above in about {words} words."}
        template = {"add_generation_prompt": True, "enable_thinking": False, "return_dict": False}
        return tokenizer.apply_chat_template([turn], **template)

    room = length - len(request(""))
    for row in read_records(data):
        if len(ids := tokenizer.encode(row["document"])) >= room:
            yield request(tokenizer.decode(ids[:room])), row["summary"]


def time_case(
    case: str, arguments: argparse.Namespace, decoder: Decoder, peer: LlamaCpp, tokenizer: Any
) -> None:
    length, most, size = CASES[case]
    asked = islice(prompts(arguments.data, tokenizer, length, most), arguments.skip, None)
    rounds, ours, theirs, counts = arguments.texts if size == 1 else 1, 0.0, 0.0, []
    for _ in range(rounds):
        batch = [prompt for prompt, _ in islice(asked, size)]
        decoder.forget()
        start = time.perf_counter()
        written = decoder.write(batch, most)
        middle = time.perf_counter()
        for prompt, reply in zip(batch, written, strict=True):
            peer.write(prompt, len(reply))
        ours, theirs = ours + middle - start, theirs + time.perf_counter() - middle
        counts += map(len, written)
    cells = f"{mean(counts):.0f} | {ours / rounds:.1f} | {theirs / rounds:.1f} | {theirs / ours:.2f}"
    print(f"| {case} | {cells} |", flush=True)


def float32_logits(rows: list[list[int]]) -> Iterator[Tensor]:
    """Each weight is cast as it is used, so the whole model is never held in float32."""
    model = fetch(AutoModelForCausalLM, CHAT_WRITER.name, dtype="auto")
    for layer in model.modules():
        if isinstance(layer, nn.Linear):
            layer.forward = lambda x, own=layer: nn.functional.linear(x, own.weight.float(), None)
    model.get_input_embeddings().register_forward_hook(lambda _, __, output: output.float())
    for row in rows:
        with onednn_linear(model.device):
            logits = model(torch.tensor([row]), use_cache=False).logits[0]
        yield logits


def agreement(arguments: argparse.Namespace, model: Any, peer: LlamaCpp, tokenizer: Any) -> None:
    """At every place of a request and its reference summary, but for the template's opening."""
    asked = [
        *islice(prompts(arguments.data, tokenizer, 300, 60), arguments.skip, arguments.skip + arguments.texts)
    ]
    rows = [prompt + tokenizer.encode(summary) for prompt, summary in asked]
    opening = next(n for n, pair in enumerate(zip(*rows, strict=False)) if len({*pair}) > 1)
    found: dict[str, list[Tensor]] = {"gistkit": [], "llama.cpp": []}
    for row, logits in zip(rows, float32_logits(rows), strict=True):
        exact = logits[opening:].log_softmax(-1)
        for name, other in (
            ("gistkit", model(torch.tensor([row]), use_cache=False).logits[0]),
            ("llama.cpp", torch.tensor(peer.read(row, anew=True, all_logits=True))),
        ):
            other = other[opening:].log_softmax(-1)
            divergence = (exact.exp() * (exact - other)).sum(-1)
            found[name].append(torch.stack([other.argmax(-1) == exact.argmax(-1), divergence]))
    print("| system | places | same likeliest token, % | KL divergence |")
    for name, parts in found.items():
        same, divergence = torch.cat(parts, 1)
        print(f"| {name} | {len(same)} | {100 * same.mean():.1f} | {divergence.mean():.3f} |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="news records")
    parser.add_argument("libraries", type=Path, help="the folder of llama.cpp's shared libraries")
    parser.add_argument("gguf", type=Path, help="where llama.cpp's copy of the model is kept")
    parser.add_argument("--cases", nargs="*", default=[*CASES], choices=[*CASES, "agreement"])
    parser.add_argument("--texts", type=int, default=3, help="for each case but the batch")
    parser.add_argument("--skip", type=int, default=0, help="texts")
    arguments = parser.parse_args()

    model, tokenizer = load_writer(CHAT_WRITER.name)
    peer = LlamaCpp(arguments.libraries, CHAT_WRITER.name, arguments.gguf, model.config.vocab_size)
    decoder = Decoder(model, ends=[tokenizer.eos_token_id])
    decoder.write([[*range(40)]], 2)
    peer.write(range(40), 2)
    print("| case | tokens written | gistkit, s | llama.cpp, s | times as fast |")
    for case in arguments.cases:
        if case == "agreement":
            with torch.no_grad():
                agreement(arguments, model, peer, tokenizer)
        else:
            time_case(case, arguments, decoder, peer, tokenizer)


if __name__ == "__main__":
    main()
