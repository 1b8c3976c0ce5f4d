"""Publish a model in a private repository, and load it back. Run `hf auth login` first.

python examples/publish.py FOLDER OWNER/NAME
"""

import sys

import gistkit
from gistkit.publishing import push

folder, repo = sys.argv[1:]
print(push(folder, repo, private=True))

summarize = gistkit.pipeline(model=repo)
text = "The council closed the old bridge on Monday. Engineers had found cracks in two of its piers."
print(summarize(text)[0]["summary_text"])
