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
from gistkit.modeling.catalog import CHAT_WRITER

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


@pytest.fixture(scope="module")
def default():
    return pipeline(device="cpu")


def test_a_conversation_is_retold(default):
    [result] = default(CHAT)
    assert (result["kind"], result["model"], result["supported"]) == ("conversation", CHAT_WRITER.name, True)
    assert "plumber" in result["summary_text"] and "Friday" in result["summary_text"]


def test_a_thread_is_told_as_it_stands_at_the_end(default):
    [result] = default(THREADS / "outlook.txt")
    text = result["summary_text"]
    assert text.rfind("22 May") > text.rfind("12 May")  # The old date may stand only as what was changed.


def test_a_question_is_answered_or_left_unanswered(default):
    [answer] = default(THREADS / "outlook.txt", query="What will the move cost?")
    assert answer["answered"] and "4,100" in answer["sentences"][0]["text"]
    [none] = default(THREADS / "outlook.txt", query="How many people work in the canteen?")
    assert (none["answered"], none["sentences"]) == (False, [])
