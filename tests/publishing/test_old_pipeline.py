"""Code for transformers 4's summarization pipeline, after its one line has changed."""

import pytest
import torch
from datasets import Dataset
from tiny.bases import RECORDS, base_folder
from transformers import AutoModelForSeq2SeqLM, AutoTokenizer
from transformers.pipelines.pt_utils import KeyDataset

from gistkit import pipeline

TEXTS = [record["document"] for record in RECORDS]
SUMMARIES = [record["summary"] for record in RECORDS]


@pytest.fixture(scope="module")
def bart(tmp_path_factory):
    """The folder of a tiny BART that has learnt the summaries by heart."""
    folder = tmp_path_factory.mktemp("bart")
    tokenizer = AutoTokenizer.from_pretrained(base_folder("bart"))
    model = AutoModelForSeq2SeqLM.from_pretrained(base_folder("bart"))
    batch = tokenizer(TEXTS, text_target=SUMMARIES, padding=True, return_tensors="pt")
    optimizer = torch.optim.Adam(model.parameters(), 1e-2)
    for _ in range(100):
        optimizer.zero_grad()
        model(**batch).loss.backward()
        optimizer.step()
    for part in (model, tokenizer):
        part.save_pretrained(folder)
    return str(folder)


@pytest.fixture
def summarize(bart):
    return pipeline("summarization", model=bart, device=-1)


@pytest.fixture
def generated(summarize, monkeypatch):
    """The ids of each search that the pipeline runs."""
    found, generate = [], summarize.model.generate

    def keep(*args, **kwargs):
        found.append(generate(*args, **kwargs))
        return found[-1]

    monkeypatch.setattr(summarize.model, "generate", keep)
    return found


def stock(bart, text, **options):
    """What the old pipeline computed."""
    inputs = AutoTokenizer.from_pretrained(bart)(text, truncation=True, max_length=256, return_tensors="pt")
    model = AutoModelForSeq2SeqLM.from_pretrained(bart)
    torch.manual_seed(0)
    return model.generate(**inputs, **options)


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"max_length": 12, "min_length": 12, "do_sample": False},
        {"max_length": 30, "min_length": 5, "num_beams": 1},
        {"max_new_tokens": 9, "num_beams": 3, "length_penalty": 2.0},
        {"do_sample": True, "top_k": 20, "num_beams": 1},
    ],
)
def test_the_search_is_the_old_pipelines(summarize, generated, bart, options):
    expected = stock(bart, TEXTS[0], **options)
    torch.manual_seed(0)
    summarize(TEXTS[0], **options)
    assert generated[0].tolist() == expected.tolist()


def test_min_length_holds_off_the_end(summarize, generated):
    end = summarize.model.config.eos_token_id
    summarize.model.lm_head.bias.data[end] += 100
    for least in (6, 15):
        generated.clear()
        summarize(TEXTS[0], min_length=least, max_length=30)
        assert generated[0][0].tolist().index(end, 1) == least


def test_truncation_reads_only_the_start_of_a_long_text(summarize, generated, bart):
    start = " ".join(TEXTS) + " " + " ".join(f"Road {number} is shut." for number in range(30))
    for ending in ("Nothing else happened.", "Zebras escaped from the zoo."):
        generated.clear()
        summarize(f"{start} {ending}", truncation=True)
        assert generated[0].tolist() == stock(bart, start).tolist()


def test_many_texts_give_a_result_each_in_their_order(summarize, generated):
    for texts in (TEXTS, iter(TEXTS), KeyDataset(Dataset.from_list(RECORDS), "document")):
        generated.clear()
        results = summarize(texts, batch_size=3, clean_up_tokenization_spaces=True)
        assert [result["summary_text"] for result in results] == SUMMARIES
        assert len(generated[0]) == 3


def test_arguments_of_the_constructor_hold_for_every_call(summarize, bart):
    short = pipeline("summarization", model=bart, max_length=9, truncation=True, batch_size=2)
    assert short(TEXTS) == summarize(TEXTS, max_length=9) != summarize(TEXTS)
