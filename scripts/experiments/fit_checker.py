"""Train the default checker's LoRA, on who said what and on long paraphrases.

It learns from RAGTruth's training rows, from points of AMI's training meetings, and from the model-written
scripts/data/checker_examples.txt. A program swaps speakers and figures to make further faulty claims.

A second, shorter run with --further teaches figures, from accounts that a program makes up.
"""

import argparse
import random
import time
from collections.abc import Iterator
from pathlib import Path
from string import Template
from tempfile import TemporaryDirectory

import regex
import torch
from measure_checker import RememberingEncoder, read_rows, record_of
from peft import LoraConfig, get_peft_model
from safetensors.torch import load_file, save_file
from transformers import AutoModelForSequenceClassification, AutoTokenizer, get_linear_schedule_with_warmup

from gistkit.grounding.cases import CaseMaker
from gistkit.grounding.claims import claim_of, split_summary
from gistkit.grounding.drafts import content_words
from gistkit.grounding.evidence import Budget
from gistkit.grounding.judges import entailment_label
from gistkit.kinds import prepare
from gistkit.modeling.catalog import CHECKER
from gistkit.modeling.pretrained import fetch
from gistkit.reading import read_files

EXAMPLES = Path(__file__).parents[1] / "data" / "checker_examples.txt"
PEOPLE = {
    ("she", "her", "her"): "Amy Priya Helen Sofia Kate Mei Olga Nadia Lucy Grace Zoe Ines Hannah Ruth Carla",
    ("he", "him", "his"): "Tom Ravi Mark Luis Jack Wei Ivan Omar Paul Sam Noah Kofi Daniel Eric Pete",
}
ROLES = regex.compile(
    r"(?i)project manager|industrial designer|(user )?interface (designer|specialist)|marketing expert"
)
SPEAKERS = ("Project Manager", "Industrial Designer", "User Interface Designer", "Marketing Expert")
FIGURE = regex.compile(r"(?<![\w.,])\d{1,4}(?![\w]|[.,]\d)")
ITEMS = [
    "revenue, gross profit, operating income, net income, income before tax, comprehensive income",
    "total assets, current assets, total liabilities, current liabilities, cash, long-term debt",
    "total expenses, staff costs, research expenses, interest expense, administrative expenses, tax expense",
    "grant income, total income, capital spending, total spending, surplus, reserves",
]
STATEMENTS = [
    "For the year {3}, we had {0} of {1} compared to {2} in {4}.",
    "In {3}, {0} came to {1}, against {2} in {4}.",
    "We recorded {0} of {1} and {2} in {3} and {4}, respectively.",
]
CLAIMS = [
    "{0} {5} from {2} in {4} to {1} in {3}.",
    "{0} {5} to {1} in {3}, from {2} the year before.",
    "{0} was about {1} in {3}.",
    "The company's {0} for {3} was {1}, compared to {2} in {4}.",
    "In {3}, it reported {0} of {1}.",
]
ACCOUNTS, REPEATED = 170, 130  # The second run repeats so many claims of the first.
HELD = 0.4  # A point is used if its linked lines hold this share of its words.
SOUND_SENTENCES, SWAPPED_FIGURES, POINTS = 230, 40, 70
BATCH, RATE, RANK, LAYERS = 6, 4e-4, 8, range(12, 24)

Example = tuple[str, str, bool]  # evidence, claim, and whether it holds
ENCODER = RememberingEncoder()


def example(document: str, claim: str, holds: bool) -> Example:
    if document.startswith("# "):
        with TemporaryDirectory() as folder:
            (file := Path(folder, "text.md")).write_text(document, "utf-8")
            record = prepare(read_files([str(file)]))
    else:
        record = record_of(document)
    return *CaseMaker(record, [claim], lambda _: ENCODER, Budget())(claim).pair, holds


def written(rng: random.Random) -> Iterator[Example]:
    for block in EXAMPLES.read_text("utf-8").split("===\n")[1:]:
        pronouns, names = rng.choice([*PEOPLE.items()])
        values = dict(
            zip(("he", "him", "his", *"ABC"), (*pronouns, *rng.sample(names.split(), 3)), strict=True)
        )
        text, *claims = regex.split(r"\n(?=[+=!] )", block.strip())
        document = Template(text).substitute(values)
        for line in claims:
            claim = Template(line[2:])
            yield example(document, claim.substitute(values), line[0] != "!")
            if line[0] == "+":
                yield example(document, claim.substitute(values, A=values["B"], B=values["A"]), False)


def ragtruth(data: Path, rng: random.Random) -> Iterator[Example]:
    sound = []
    for row in read_rows(data, "ragtruth", "train", None):
        for text in split_summary(row["summary"]):
            start = row["summary"].find(text)
            if start >= 0 and any(a < start + len(text) and start < b for a, b in row["faulty_spans"]):
                yield example(row["document"], claim_of(text), False)
            elif start >= 0:
                sound.append((row["document"], claim_of(text)))
    rng.shuffle(sound)
    yield from (example(*one, True) for one in sound[:SOUND_SENTENCES])
    with_figures = [one for one in sound if len(set(FIGURE.findall(one[1]))) == 2]
    for document, claim in with_figures[:SWAPPED_FIGURES]:
        first, second = dict.fromkeys(FIGURE.findall(claim))
        swapped = {first: second, second: first}
        yield example(document, FIGURE.sub(lambda found, new=swapped: new[found[0]], claim), False)


def meetings(data: Path, rng: random.Random) -> Iterator[Example]:
    """A point about one speaker, against its linked lines, and the same point about another."""
    found = []
    for row in read_rows(data, "meetings", "train", None):
        lines = row["document"].split("\n")
        for point in row["points"]:
            near = sorted({n + step for n in point["lines"] for step in (-1, 0, 1)} & {*range(len(lines))})
            text, claim = "\n".join(lines[n] for n in near), point["text"]
            words, named = content_words(ROLES.sub("", claim)), [one[0] for one in ROLES.finditer(claim)]
            is_held = len(words & content_words(text)) >= HELD * len(words)
            if point["section"] == "abstract" and len(named) == 1 and is_held and len(text.split()) < 200:
                silent = [one for one in SPEAKERS if not any(lines[n][:9] == one[:9] for n in point["lines"])]
                speaks = not any(named[0].title()[:9] in one for one in silent)
                if silent and speaks:
                    other = rng.choice(silent)
                    found.append(
                        (text, claim, claim.replace(named[0], other.lower() if named[0].islower() else other))
                    )
    for text, claim, swapped in rng.sample(found, min(POINTS, len(found))):
        yield example(text, claim, True)
        yield example(text, swapped, False)


def accounts(rng: random.Random) -> Iterator[Example]:
    """A figure with its own label, year, direction and rounding, and with another's."""
    for _ in range(ACCOUNTS):
        now, sign = rng.randint(2008, 2026), rng.choice("$$£€")
        labels = rng.sample(rng.choice(ITEMS).split(", "), 3)
        values = {label: [rng.randint(1_100_000, 90_000_000) for _ in range(2)] for label in labels}
        if rng.random() < 0.5:
            rows = (f"| {label.capitalize()} | {a:,} | {b:,} |" for label, (a, b) in values.items())
            text = "\n".join([f"# Results, in {sign}\n\n| | {now} | {now - 1} |\n| - | - | - |", *rows])
        else:
            text = " ".join(
                rng.choice(STATEMENTS).format(label, f"{sign}{a:,}", f"{sign}{b:,}", now, now - 1)
                for label, (a, b) in values.items()
            )
        for holds in (True, False):
            label, other = rng.sample(labels, 2)
            new, old = values[label]
            way = "rose" if new > old else "fell"
            if not holds and (fault := rng.random()) < 0.6:
                label = other
            elif not holds and fault < 0.85:
                new, old, way = old, new, "fell" if new > old else "rose"
            shown = [
                f"{sign}{n / 1e6:.1f} million" if rng.random() < 0.3 else f"{sign}{n:,}" for n in (new, old)
            ]
            claim = rng.choice(CLAIMS)
            if not holds and fault >= 0.85:
                claim, way = CLAIMS[0], "fell" if new > old else "rose"
            claim = claim.format(label, *shown, now, now - 1, way)
            yield example(text, claim[0].upper() + claim[1:], holds)


def train(examples: list[Example], rng: random.Random, start: Path | None) -> dict[str, torch.Tensor]:
    """For each weight that changed, the two factors of its change."""
    base = fetch(AutoModelForSequenceClassification, CHECKER.name, dtype=torch.bfloat16)
    tokenizer, label = fetch(AutoTokenizer, CHECKER.name), entailment_label(base.config.id2label)
    targets = rf".*layer\.({'|'.join(map(str, LAYERS))})\.(attention\.self\.\w+_proj|intermediate\.dense)"
    model = get_peft_model(base, LoraConfig(r=RANK, lora_alpha=RANK, target_modules=targets)).eval()
    if start:
        factors = {f"{name}.default.weight": one for name, one in load_file(start).items()}
        assert not base.load_state_dict(factors, strict=False).unexpected_keys
    examples.sort(key=lambda one: len(one[0]) + len(one[1]) + rng.uniform(0, 120))
    batches = [examples[first : first + BATCH] for first in range(0, len(examples), BATCH)]
    rng.shuffle(batches)
    optimizer = torch.optim.AdamW(
        [one for one in model.parameters() if one.requires_grad], RATE / (2 if start else 1)
    )
    schedule, started = get_linear_schedule_with_warmup(optimizer, 10, len(batches)), time.monotonic()
    for step, batch in enumerate(batches):
        evidence, claims, holds = map(list, zip(*batch, strict=True))
        inputs = tokenizer(
            evidence, claims, padding=True, truncation=True, max_length=512, return_tensors="pt"
        )
        logits = model(**inputs).logits.float()
        targets = 0.03 + 0.94 * torch.tensor(holds).float()
        loss = torch.nn.functional.binary_cross_entropy_with_logits(
            logits[:, label] - logits[:, 1 - label], targets
        )
        loss.backward()
        torch.nn.utils.clip_grad_norm_(model.parameters(), 1.0)
        optimizer.step()
        schedule.step()
        optimizer.zero_grad()
        print(
            f"{step + 1} of {len(batches)}: loss {loss.item():.3f}, {time.monotonic() - started:.0f} s",
            flush=True,
        )
    return {
        name.replace(".default.weight", ""): one.detach().half()
        for name, one in base.named_parameters()
        if one.requires_grad
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("output", type=Path, help="gistkit/grounding/checker.safetensors ships")
    parser.add_argument("--further", type=Path, help="the output of the first run")
    arguments = parser.parse_args()
    rng = random.Random(0)
    torch.manual_seed(0)
    examples = [*written(rng), *written(rng), *ragtruth(arguments.data, rng), *meetings(arguments.data, rng)]
    if arguments.further:
        examples = [*rng.sample(examples, REPEATED), *accounts(rng)]
    print(f"{len(examples)} claims, of which {sum(one[2] for one in examples)} hold", flush=True)
    save_file(train(examples, rng, arguments.further), arguments.output)


if __name__ == "__main__":
    main()
