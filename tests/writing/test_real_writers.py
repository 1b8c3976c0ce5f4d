"""The real models, and a real server on loopback."""

import os
import socket
import subprocess
import sys
import time
from pathlib import Path

import pytest
from tiny.bases import RECORDS

import gistkit
from gistkit import pipeline

pytestmark = pytest.mark.slow

CHAT_MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
THREADS = Path(__file__).parents[1] / "inputs" / "threads"
CHAT = """Tenant: Um , the boiler has stopped {vocalsound} working .
Landlord: I will send a plumber on Friday .
Tenant: Uh , thanks . I will be at home ."""


@pytest.fixture(scope="module")
def served():
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    command = [Path(sys.executable).with_name("transformers"), "serve", CHAT_MODEL, "--dtype", "float32"]
    quiet = os.environ | {"HF_HUB_DISABLE_UPDATE_CHECK": "1"}
    with subprocess.Popen([*command, "--host", "127.0.0.1", "--port", str(port)], env=quiet) as server:
        try:
            while server.poll() is None:
                with socket.socket() as probe:
                    if probe.connect_ex(("127.0.0.1", port)) == 0:
                        break
                time.sleep(0.5)
            yield f"http://127.0.0.1:{port}/v1"
        finally:
            server.terminate()


def test_a_served_model_writes_what_the_same_model_writes_here(served):
    texts, options = [row["document"] for row in RECORDS[:2]], {"max_words": 30, "check": False}
    remote = gistkit.pipeline(model=CHAT_MODEL, endpoint=served)(texts, **options)
    local = gistkit.pipeline(model=CHAT_MODEL)(texts, **options)
    assert [one["summary_text"] for one in remote] == [one["summary_text"] for one in local]
    assert "bridge" in remote[0]["summary_text"] and "library" in remote[1]["summary_text"]
    assert all(one["sentences"][0]["sources"] for one in remote)


def test_a_conversation_is_retold():
    result = pipeline()([CHAT], check=False)[0]
    assert (result["kind"], result["model"]) == ("conversation", "google/flan-t5-base")
    assert "plumber on Friday" in result["summary_text"]
    assert not any(mark in result["summary_text"] for mark in (":", "{", "Um"))


@pytest.mark.parametrize(
    ("name", "gone"), [("outlook", "12 May"), ("oldest-first", "park"), ("cancelled", "March")]
)
def test_a_replaced_plan_is_left_out(name, gone):
    text = (THREADS / f"{name}.txt").read_text()
    assert gone in text and gone not in pipeline()([text], max_words=200)[0]["summary_text"]


def test_reviews_give_both_views():
    reviews = [
        "Great kettle. It boils water very fast.",
        "I love this kettle, and it is so quiet.",
        "An excellent kettle for the price.",
        "Terrible kettle, the lid leaks. I returned it.",
    ]
    summary = pipeline()([{"documents": reviews}])[0]["summary_text"]
    assert summary.startswith("Most like it: ")
    assert summary.endswith("Some do not: Terrible kettle, the lid leaks.")
