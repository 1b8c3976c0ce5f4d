"""How much later a new process reaches a chat model's first token than a warm one, and its peak memory."""

import argparse
import resource
import time
from contextlib import suppress
from pathlib import Path

import psutil
from benchmark_runners import peak_bytes


class FirstToken(BaseException):
    """Ends a call when the model begins to write."""


def stop_at_first_token(stage: str, draft: str) -> None:
    if draft:
        raise FirstToken


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("text", type=Path)
    parser.add_argument("--whole", action="store_true", help="summarize and check it once, for the memory")
    arguments = parser.parse_args()
    import gistkit
    from gistkit.modeling.catalog import CHAT_WRITER
    from gistkit.modeling.progress import watching

    text, started, used = arguments.text.read_text("utf-8"), psutil.Process().create_time(), 0.0
    summarize = gistkit.pipeline(model=CHAT_WRITER.name, device="cpu", brief=True)
    if arguments.whole:
        print(summarize(text, check=True)[0]["summary_text"])
        print(f"Peak memory: {peak_bytes(resource.getrusage(resource.RUSAGE_SELF)) / 1e9:.1f} GB")
        return
    for name, opening in (("cold", "Monday. "), ("warm", "Friday. ")):  # so that the text is read again
        with watching(stop_at_first_token), suppress(FirstToken):
            summarize(opening + text)
        print(f"{name}: {time.time() - started:.1f} s, {time.process_time() - used:.1f} processor seconds")
        started, used = time.time(), time.process_time()


if __name__ == "__main__":
    main()
