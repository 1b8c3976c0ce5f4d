"""Steer a summary to a part of the article that it would leave out.

python examples/steer.py [MODEL]
"""

import sys
from pathlib import Path

import gistkit

article = Path(__file__).with_name("article.txt").read_text(encoding="utf-8")
summarize = gistkit.pipeline("abstractive", model=sys.argv[1] if len(sys.argv) > 1 else None)

[plain] = summarize(article)
[steered] = summarize(article, guidance=["native oysters are breeding on the reef"])

print("Plain:", plain["summary_text"])
print("Guidance used:", *steered["guidance"])
print("Steered:", steered["summary_text"])
