"""One system of the CPU benchmark, in a process of its own, which imports only what that system needs.

It reads its job as JSON from standard input, and writes its figures as JSON.
"""

import json
import resource
import sys
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

BEAMS, TOKENS, NGRAM = 4, 64, 3
SEARCH = {
    "num_beams": BEAMS,
    "min_length": TOKENS + 1,
    "max_length": TOKENS + 1,
    "no_repeat_ngram_size": NGRAM,
}

Write = Callable[[list[str]], list[list[int]]]
Summarize = Callable[[str], Any]  # with the search that the system makes by default


def with_generate(model: Any, tokenizer: Any) -> Write:
    def write(texts: list[str]) -> list[list[int]]:
        batch = tokenizer(texts, padding=True, truncation=True, max_length=1024, return_tensors="pt")
        return model.generate(**batch, **SEARCH).tolist()

    return write


def stock(job: dict[str, Any]) -> tuple[Write, None]:
    from transformers import AutoModelForSeq2SeqLM, AutoTokenizer

    model = AutoModelForSeq2SeqLM.from_pretrained(job["model"], dtype="float32")
    return with_generate(model, AutoTokenizer.from_pretrained(job["model"])), None


def gistkit(job: dict[str, Any]) -> tuple[Write, Summarize]:
    import gistkit

    summarize = gistkit.pipeline("abstractive", job["model"], job["precision"], device="cpu")
    return with_generate(summarize.model, summarize.processor.tokenizer), partial(summarize, check=False)


def ctranslate2(job: dict[str, Any]) -> tuple[Write, Summarize]:
    sys.modules["torch"] = sys.modules["transformers"] = None  # type: ignore[assignment]  # it needs neither
    import ctranslate2
    from tokenizers import Tokenizer

    tokenizer = Tokenizer.from_file(str(Path(job["model"], "tokenizer.json")))
    tokenizer.enable_truncation(1024)
    translator = ctranslate2.Translator(
        job["model"], compute_type=job["precision"], intra_threads=job["threads"]
    )

    def write(texts: list[str]) -> list[list[int]]:
        found = translator.translate_batch(
            [tokenizer.encode(text).tokens for text in texts],
            beam_size=BEAMS,
            min_decoding_length=TOKENS,
            max_decoding_length=TOKENS,
            no_repeat_ngram_size=NGRAM,
        )
        return [[tokenizer.token_to_id(token) for token in result.hypotheses[0]] for result in found]

    def summarize(text: str) -> Any:
        """With the settings of bart-large-cnn's generation config."""
        lengths = {"min_decoding_length": 55, "max_decoding_length": 141, "length_penalty": 2}
        tokens = [tokenizer.encode(text).tokens]
        return translator.translate_batch(
            tokens, [["<s>"]], beam_size=BEAMS, no_repeat_ngram_size=NGRAM, **lengths
        )

    return write, summarize


def fastest(
    action: Callable[[], Any], repeats: int, clock: Callable[[], float] = time.perf_counter
) -> tuple[float, Any]:
    times = []
    for _ in range(repeats):
        started = clock()
        result = action()
        times.append(clock() - started)
    return min(times), result


def peak_bytes(used: Any) -> int:
    return int(used.ru_maxrss) * (1 if sys.platform == "darwin" else 1024)


def articles(data: Path, most_words: int = 650) -> Iterator[str]:
    """The records' texts of 300 words or more."""
    from gistkit.reading import read_records
    from gistkit.tokenization.words import count_words

    texts = (row["document"] for row in read_records(data))
    return (text for text in texts if 300 <= count_words(text) <= most_words)


def main() -> None:
    job = json.load(sys.stdin)
    write, summarize = {"stock": stock, "gistkit": gistkit, "ctranslate2": ctranslate2}[job["system"]](job)
    write(job["texts"][:1])
    cold = time.time() - job["started"]
    # On one thread, processor seconds count, so that other programs matter less.
    timed = partial(fastest, clock=time.process_time) if job["threads"] == 1 else fastest
    alone, _ = timed(lambda: write(job["texts"][:1]), job["repeats"])
    batch, tokens = timed(lambda: write(job["texts"]), job["repeats"])
    usual = summarize and timed(lambda: [*map(summarize, job["texts"])], 1)[0] / len(job["texts"])
    peak = peak_bytes(resource.getrusage(resource.RUSAGE_SELF))
    print(
        json.dumps(
            {"batch": batch, "alone": alone, "usual": usual, "cold": cold, "peak": peak, "tokens": tokens}
        )
    )


if __name__ == "__main__":
    main()
