"""Pick the sentences of several dated documents that answer a question.

python examples/query.py [MODEL]
"""

import sys

import gistkit

documents = [
    {
        "date": "2031-03-02",
        "text": "The council closed the old bridge on Monday. Engineers found cracks in two piers. "
        "Buses will use the ring road until the work is done.",
    },
    {
        "date": "2031-03-09",
        "text": "Repairs to the bridge will cost 4 million pounds. The county will pay half of the bill. "
        "A ferry will carry walkers for free.",
    },
]
summarize = gistkit.pipeline("extractive", model=sys.argv[1] if len(sys.argv) > 1 else "query-scorer")
[result] = summarize({"documents": documents}, query="Who pays for the repairs, and how much?", sentences=2)

for sentence in result["sentences"]:
    print(documents[sentence["sources"][0]["document"]]["date"], sentence["text"])
