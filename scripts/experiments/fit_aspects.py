"""Give a trained query scorer its `AspectScorer`, and write it as a starter. Its other weights stay.

    python scripts/experiments/fit_aspects.py DATA STARTER --vectors CACHE

DATA holds the `train` splits of meetings, qmsum, squality and vcsum. STARTER is a starter's folder, which is
changed in place. The probes learn from scripts/data/aspect_examples.yaml, and the BiGRU from the meetings.
"""

import argparse
import json
import random
from collections import Counter
from pathlib import Path
from typing import Any

import numpy as np
import torch
import yaml
from fit_kinds import rows
from safetensors.torch import load_file, save_file
from scipy.sparse import csr_array
from sentence_vectors import Vectors, meetings
from sklearn.linear_model import LogisticRegression
from torch import Tensor
from torch.nn import functional as F

from gistkit.modeling.hier_gru.aspects import ASPECTS, AspectScorer
from gistkit.modeling.hier_gru.features import SentenceTable
from gistkit.modeling.hier_gru.query_kinds import example_queries
from gistkit.modeling.unpacking import WEIGHTS_FILE, load_starter

EXAMPLES = Path(__file__).parents[1] / "data" / "aspect_examples.yaml"
SECTIONS = ("abstract", "decisions", "actions", "problems")  # The meetings' names for the first ASPECTS.
STEPS, BATCH, WINDOW = 300, 16, 96
POSITIVE_WEIGHT = 8.0  # Of a point, which its lines share.


def fit_probes(scorer: AspectScorer, vectors: Vectors, data: Path) -> None:
    written = yaml.safe_load(EXAMPLES.read_text(encoding="utf-8"))
    sentences = {names: text.splitlines() for names, text in written["sentences"].items()}
    queries = written["queries"] | {"other": other_queries(data, written)}
    headings = {name: written["headings"][name] for name in ("summary", "aside", "other")}

    def read(groups: dict[str, list[str]]) -> tuple[Tensor, list[list[str]]]:
        texts = [text for own in groups.values() for text in own]
        return scorer.with_words(vectors(texts), texts), [key.split() for key in groups for _ in groups[key]]

    for layer, groups, names, strength, weights in (
        (scorer.query, queries, ASPECTS, 100, {True: 5}),
        (scorer.sentence, sentences, (*ASPECTS, "boilerplate"), 10, "balanced"),
    ):
        inputs, labels = read(groups)
        inputs = csr_array(inputs[:, : layer.in_features].numpy())
        regression = LogisticRegression(C=strength, class_weight=weights, max_iter=500)
        for row, name in enumerate(names):
            fill(layer, slice(row, row + 1), regression.fit(inputs, [name in own for own in labels]))
    inputs, labels = read(headings)
    numbers = [[*headings].index(name) for (name,) in labels]
    fill(scorer.heading, slice(None), LogisticRegression(C=30).fit(csr_array(inputs.numpy()), numbers))


def other_queries(data: Path, written: dict[str, Any]) -> list[str]:
    """Queries with a subject. One that a set asks of many texts has none."""
    listed = example_queries()
    found = [*written["other queries"], *listed["question"], *listed["subject"]]
    found += [
        f"{texts[0]} {topic}"
        for texts in written["queries"].values()
        for topic in (*listed["subject"][::12], *listed["question"][::6])
    ]
    for name in ("qmsum", "squality", "vcsum"):
        counts = Counter(row["query"] for row in rows(data, name, "train"))
        found += [
            query for query, count in counts.items() if (count == 1 and len(query) > 40) or name == "vcsum"
        ]
    return found


def fill(layer: torch.nn.Linear, part: slice, regression: LogisticRegression) -> None:
    layer.weight.data[part] = torch.tensor(regression.coef_).float()
    layer.bias.data[part] = torch.tensor(regression.intercept_).float()


def labelled_meetings(scorer: AspectScorer, vectors: Vectors, data: Path) -> list[tuple[Tensor, ...]]:
    """Each meeting's inputs, and how much each sentence counts as an example of each aspect."""
    found = []
    for record, points, lines in meetings(data, "train"):
        weights = torch.zeros(len(lines), len(SECTIONS))
        for point in points:
            linked = torch.tensor(np.isin(lines, point["lines"]))
            weights[linked, SECTIONS.index(point["section"])] += max(1, len(point["lines"])) ** -0.5
        features = torch.tensor(SentenceTable(record, 2).features(None))
        encodings = vectors([one.text for one in record.sentences])
        found.append((*scorer.meeting_inputs(encodings, features), weights.clamp(max=1)))
    return found


def fit_meetings(scorer: AspectScorer, examples: list[tuple[Tensor, ...]], steps: int = STEPS) -> None:
    rng, sizes = random.Random(0), [len(one[0]) for one in examples]
    optimizer = torch.optim.AdamW(scorer.parameters(), weight_decay=0.1)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimizer, 3e-3, total_steps=steps, pct_start=0.1)
    scorer.train()
    for _ in range(steps):
        windows = []
        for meeting in rng.choices(examples, sizes, k=BATCH):
            last = len(meeting[0]) - WINDOW
            start = min(max(0, rng.randint(-WINDOW // 2, last + WINDOW // 2)), last)  # The ends matter most.
            windows.append([column[start : start + WINDOW] for column in meeting])
        encodings, features, weights = map(torch.stack, zip(*windows, strict=True))
        logits = scorer.read_meeting(encodings, features)[..., : len(SECTIONS)]
        losses = POSITIVE_WEIGHT * weights * F.softplus(-logits) + (weights == 0) * F.softplus(logits)
        losses.mean().backward()
        optimizer.step()
        optimizer.zero_grad()
        schedule.step()
    scorer.eval()


def store(scorer: AspectScorer, starter: Path) -> None:
    weights = {name: tensor.half() for name, tensor in scorer.state_dict(prefix="aspects.").items()}
    kept = {name: tensor.clone() for name, tensor in load_file(starter / WEIGHTS_FILE).items()}
    save_file(kept | weights, starter / WEIGHTS_FILE)
    config = json.loads((starter / "config.json").read_text()) | {"aspects": True, "format_version": 3}
    (starter / "config.json").write_text(json.dumps(config, indent=2, sort_keys=True) + "\n")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("starter", type=Path)
    parser.add_argument("--vectors", type=Path, required=True, help="a folder for the sentences' encodings")
    arguments = parser.parse_args()
    model, processor = load_starter(arguments.starter)
    vectors = Vectors(model, processor, arguments.vectors)
    torch.manual_seed(0)
    scorer = AspectScorer(model.config, model.encoder.config.hidden_size)
    fit_meetings(scorer, labelled_meetings(scorer, vectors, arguments.data))
    fit_probes(scorer, vectors, arguments.data)
    store(scorer, arguments.starter)


if __name__ == "__main__":
    main()
