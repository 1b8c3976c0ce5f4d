"""Eight requests to `gistkit serve` in turn, and then at once: their time, and whether the summaries agree.

    python scripts/benchmarks/benchmark_serving.py DATA/cnndm/test.jsonl.xz [options of serve]

The server's processor time is given beside the wall time, which other work on the machine stretches.
"""

import argparse
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor, wait
from statistics import median
from urllib.request import urlopen

import psutil
from huggingface_hub import InferenceClient

from gistkit.reading import read_records

REQUESTS = 8


def measure(url: str, server: psutil.Process, texts: list[str], callers: int) -> list[str]:
    """Print the times, with those of `/health` meanwhile, and give the summaries."""
    client, answers = InferenceClient(url, token="none"), []
    wall, processor = time.perf_counter(), sum(server.cpu_times()[:2])
    with ThreadPoolExecutor(callers) as pool:
        futures = [pool.submit(client.summarization, text) for text in texts]
        while wait(futures, timeout=1).not_done:
            asked = time.perf_counter()
            urlopen(f"{url}/health").close()
            answers.append(1000 * (time.perf_counter() - asked))
    wall, processor = time.perf_counter() - wall, sum(server.cpu_times()[:2]) - processor
    health = f"; /health {median(answers):.0f} ms, at most {max(answers):.0f} ms" if answers else ""
    print(f"{callers} at a time: {processor:.1f} s of processor, {wall:.1f} s of wall{health}", flush=True)
    return [future.result().summary_text for future in futures]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data")
    arguments, options = parser.parse_known_args()
    texts = [row["document"] for row in read_records(arguments.data, limit=REQUESTS)]
    command = [sys.executable, "-m", "gistkit_cli", "serve", "--port", "0", *options]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as server:
        try:
            while not (line := server.stderr.readline()).startswith("Serving on"):
                print(line or sys.exit("The server did not start."), end="")
            url, process = line.split()[-1], psutil.Process(server.pid)
            in_turn, at_once = (measure(url, process, texts, callers) for callers in (1, REQUESTS))
        finally:
            server.terminate()
    print(f"The same summary: {sum(a == b for a, b in zip(in_turn, at_once, strict=True))} of {len(texts)}")


if __name__ == "__main__":
    main()
