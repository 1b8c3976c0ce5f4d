"""The Python code of the README, the docs, the examples and the model cards runs, on tiny models.

That holds for today's pages, and for those of the release, which are the public interface.
"""

import gc
import json
import re
import runpy
import shutil
import socket
import sys
import tarfile
import threading
from importlib.util import find_spec
from pathlib import Path
from pkgutil import resolve_name
from types import SimpleNamespace
from unittest.mock import MagicMock

import datasets
import evaluate
import numpy
import pandas
import pytest
import transformers
import uvicorn
from loopback_hub import TOKEN
from loopback_hub import hub as hub
from reading.samples import FILES
from stored_models import STORED
from tiny import tiny_model
from tiny.bases import RECORDS, base_folder
from tiny.hier_gru import tiny_answerer
from tiny.seq_copy import DELETING, tiny_seq_copy

import gistkit
from gistkit.modeling import loading

ROOT = Path(__file__).parents[1]
TEXTS = [record["document"] for record in RECORDS]
WITHDRAWN = {"gistkit.loading"}

with tarfile.open(STORED / "release-5642179" / "files.tar.xz") as archive:
    RELEASED = {
        member.name.removeprefix("manual/"): archive.extractfile(member).read().decode()
        for member in archive
        if member.name.startswith("manual/")
    }
TODAY = {
    file.relative_to(ROOT).as_posix(): file.read_text("utf-8")
    for pattern in ("README.md", "docs/*.md", "model_cards/*.md")
    for file in ROOT.glob(pattern)
}


def snippets(page):
    """A page's Python blocks. Of a diff, it is the lines that are there afterwards."""
    found = []
    for language, code in re.findall(r"^```(python|diff)\n(.*?)^```", page, re.MULTILINE | re.DOTALL):
        if language == "diff":
            code = "\n".join(line[1:] for line in code.splitlines() if not line.startswith("-"))
        found.append(code)
    return found


def pages_with_code():
    """Each released page with code, and each of today's whose code differs."""
    for label, pages in {"released": RELEASED, "today": TODAY}.items():
        for name, page in sorted(pages.items()):
            code = snippets(page)
            known = pages is TODAY and code == snippets(RELEASED.get(name, ""))
            if code and not known and name != "model_cards/template.md":
                yield pytest.param(code, id=f"{label}:{name}")


def files_of(folder):
    return {file.name: file.read_bytes() for file in Path(folder).iterdir() if file.is_file()}


@pytest.fixture(scope="module")
def workplace(tmp_path_factory):
    """The files and folders that the pages speak of."""
    folder = tmp_path_factory.mktemp("manual")
    models = {
        "guided-bart": tiny_model("guided_moe", num_experts=1, guidance_attention=False),
        "key-sentences": tiny_model("bert_ext"),
        "query-scorer": tiny_answerer(),
        "headline": tiny_seq_copy(pretrained=True, **DELETING),
        "converted": tiny_model("guided_moe"),
    }
    for name, parts in models.items():
        for part in parts:
            part.save_pretrained(folder / name)
    for name in ("my-model", "bart"):
        shutil.copytree(folder / "guided-bart", folder / name)
    shutil.copy(FILES / "running-header.pdf", folder / "minutes.pdf")
    shutil.copy(FILES / "text-box.docx", folder / "notes.docx")
    (folder / "reports").mkdir()
    (folder / "reports" / "bridge.txt").write_text(TEXTS[0])
    (folder / "reports.jsonl").write_text("".join(json.dumps(record) + "\n" for record in RECORDS))
    (folder / "examples").mkdir()
    for name, text in RELEASED.items():
        if name.startswith("examples/"):
            (folder / name).write_text(text, "utf-8")
    return folder


@pytest.fixture(autouse=True)
def as_a_reader(workplace, hub, tmp_path, monkeypatch):
    """Work among those files, with tiny starters, and with tiny models under the pages' Hub ids."""
    monkeypatch.chdir(workplace)
    load = loading.load

    def load_tiny(name, *args, **kwargs):
        starter = name in ("guided-bart", "key-sentences", "query-scorer", "headline")
        return load(workplace / name if starter else name, *args, **kwargs)

    monkeypatch.setattr(loading, "load", load_tiny)
    hub.add("facebook/bart-large-cnn", files_of(base_folder("bart")))
    for name in ("owner/base", "owner/my-model"):
        hub.add(name, files_of("guided-bart"))
        hub.repositories[name].branches["v2"] = hub.repositories[name].branches["main"]
    monkeypatch.setattr(datasets.config, "HF_DATASETS_CACHE", tmp_path / "datasets")
    monkeypatch.setattr(datasets.config, "HF_UPDATE_DOWNLOAD_COUNTS", False)
    monkeypatch.setattr(evaluate.config, "HF_MODULES_CACHE", tmp_path / "metric_modules")
    monkeypatch.setattr(evaluate.config, "HF_METRICS_CACHE", tmp_path / "metrics")
    gc.freeze()  # The Trainer collects garbage, which takes longer than a tiny run.
    yield
    gc.unfreeze()


@pytest.fixture
def start_server(hub):
    """Starts gistkit's server on a free port of loopback, and gives its address."""
    from gistkit.pipelines.routing import Router
    from gistkit.serving import Rules, Service, create_app

    running = []

    def start():
        listener = socket.create_server(("127.0.0.1", 0))
        hub.neighbours.append(listener.getsockname())
        app = create_app(Service(Router("extractive")), Rules(hosts=("127.0.0.1",)))
        server = uvicorn.Server(uvicorn.Config(app, log_config=None))
        running.append((server, threading.Thread(target=server.run, args=([listener],))))
        running[-1][1].start()
        return "{}:{}".format(*listener.getsockname())

    yield start
    for server, thread in running:
        server.should_exit = True
        thread.join()


def taken_as_given():
    """The names that a snippet may use without saying where they come from."""
    import peft

    rows = datasets.Dataset.from_dict({"article": TEXTS[:2], "id": ["a", "b"]}).to_iterable_dataset()
    return {
        "text": TEXTS[0],
        "texts": TEXTS[:2],
        "monday": TEXTS[0],
        "friday": TEXTS[1],
        "summary": RECORDS[0]["summary"],
        "sentences": [text.partition(". ")[0] + "." for text in TEXTS[:2]],
        "frame": pandas.DataFrame({"body": [TEXTS[0], ""]}),
        "key": "secret",
        "gistkit": gistkit,
        "datasets": SimpleNamespace(load_dataset=lambda *args, **kwargs: rows),
        "pipeline": transformers.pipeline,
        **{n: getattr(transformers, n) for n in ("AutoModel", "AutoModelForSeq2SeqLM", "AutoProcessor")},
        **{name: getattr(peft, name) for name in ("LoraConfig", "get_peft_model")},
    }


@pytest.mark.parametrize("blocks", list(pages_with_code()))
def test_the_code_of_a_page_runs(blocks, start_server):
    names = {}
    for code in blocks:
        if "BitsAndBytesConfig" in code and not find_spec("bitsandbytes"):  # It is no dependency.
            code = code.replace(", quantization_config=settings", "")
        if "127.0.0.1:8000" in code:
            code = code.replace("127.0.0.1:8000", start_server())
        names |= taken_as_given()
        exec(code.replace("hf_...", TOKEN), names)
        if "result" in names:
            assert names["result"]["summary_text"] and names["result"]["sentences"]
        if "report" in names:
            assert names["report"]["rouge1"] == pytest.approx(85.71, abs=0.01)
    for name in ("summarize", "summarizer"):  # Some pages only make a pipeline.
        if name in names:
            assert isinstance(names[name], transformers.Pipeline)
            assert names[name](TEXTS[0])[0]["summary_text"]


@pytest.mark.parametrize(
    ("example", "arguments"),
    [
        ("summarize.py", []),
        ("steer.py", []),
        ("query.py", []),
        ("fine_tune.py", ["./headline", "examples/headlines.jsonl", "tuned"]),
        ("publish.py", ["./key-sentences", "user/model"]),
    ],
)
def test_a_released_example_runs(example, arguments, monkeypatch, capsys):
    monkeypatch.setattr(sys, "argv", [example, *arguments])
    runpy.run_path(f"examples/{example}", run_name="__main__")
    assert capsys.readouterr().out.splitlines()[-1].strip()


def test_the_worker_of_the_released_ray_example_runs(monkeypatch):
    monkeypatch.setitem(sys.modules, "ray", MagicMock())
    monkeypatch.setattr(sys, "argv", ["ray_data.py", "rows.jsonl", "out"])
    worker = runpy.run_path("examples/ray_data.py")["Summarize"](None)
    batch = {"id": numpy.array(["a", "b"]), "text": numpy.array([TEXTS[0], None], dtype=object)}
    good, bad = map(json.loads, worker(batch)["result"])
    assert good["summary_text"] and bad["summary_text"] is None and bad["error"]


@pytest.mark.parametrize("pages", [RELEASED, TODAY], ids=["released", "today"])
def test_every_name_that_the_pages_mention_exists(pages):
    text = "\n".join(pages.values())
    names = set(re.findall(r"(?<![\w/.-])gistkit(?:\.\w+)+", text))
    names |= {f"gistkit.{name}" for name in re.findall(r"`(evaluation\.\w+)", text)}
    assert {"gistkit.pipeline", "gistkit.publishing.push", "gistkit.evaluation.compare"} <= names
    for name in sorted(names - WITHDRAWN):
        resolve_name(name)


def test_the_calls_that_the_released_pages_give_in_prose_work(hub):
    summarize = gistkit.pipeline(model="query-scorer")
    first = summarize(TEXTS[0], query="repairs", scores=True)[0]["scores"]
    summarize.model.config.neural_weight = 0.0
    assert summarize(TEXTS[0], query="repairs", scores=True)[0]["scores"] != first
    summarize.push_to_hub("user/scorer")
    assert {"model.safetensors", "README.md"} <= hub.repositories["user/scorer"].files().keys()

    summarize = gistkit.pipeline("summarization", model="facebook/bart-large-cnn", brief=True, device="cpu")
    model, processor = loading.load("guided-bart")
    model.tune("float32")
    model.draft_tokens = 0
    inputs = processor(TEXTS[0], return_tensors="pt")
    assert summarize.model.generate(**inputs).tolist() == model.generate(**inputs).tolist()

    model, processor = tiny_model("match_sum")
    record = gistkit.records.parse_record(TEXTS[0])
    assert len(processor.score_candidates(model, record, ["The bridge shut.", "It rained."])) == 2
