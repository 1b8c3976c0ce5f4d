"""Time and memory of the default summary as a text grows: papers joined into one, at 500 words a page."""

import argparse
import resource
import time
from pathlib import Path

import gistkit
from gistkit.reading import read_records
from gistkit.tokenization.words import truncate_words

PAGE_WORDS = 500


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("papers", type=Path)
    whole = "\n\n".join(row["document"] for row in read_records(parser.parse_args().papers))
    summarize = gistkit.pipeline()
    for pages in (25, 50, 100, 200):
        text, started = truncate_words(whole, pages * PAGE_WORDS), time.process_time()
        summarize([text], words=300)
        peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1024
        print(f"{pages} pages: {time.process_time() - started:.1f} s of CPU, at most {peak} MB so far")


if __name__ == "__main__":
    main()
