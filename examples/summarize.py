"""Summarize an article, and show where each sentence comes from.

python examples/summarize.py [MODEL]
"""

import sys
from pathlib import Path

import gistkit

article = Path(__file__).with_name("article.txt").read_text(encoding="utf-8")
summarize = gistkit.pipeline(model=sys.argv[1] if len(sys.argv) > 1 else None)
[result] = summarize(article, max_words=60)

for sentence in result["sentences"]:
    print(sentence["text"])
    for source in sentence["sources"]:
        print("  from:", article[source["start"] : source["end"]])
    if sentence["unsupported"]:
        print("  not in its sources:", ", ".join(sentence["unsupported"]))
