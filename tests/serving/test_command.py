"""`gistkit serve`, as a process."""

import json
import signal
import socket
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import httpx2
import pytest
from tiny import tiny_model

from gistkit.serving import listen
from gistkit_cli import main

ARTICLE = (Path(__file__).parents[2] / "examples" / "article.txt").read_text("utf-8")


@pytest.fixture
def folder(tmp_path):
    for part in tiny_model("bert_ext"):
        part.save_pretrained(tmp_path)
    return str(tmp_path)


def test_what_cannot_be_served_is_refused_at_the_start(capsys, folder):
    with listen("127.0.0.1", 0) as taken:
        for arguments, cause in [
            (["--port", str(taken.getsockname()[1])], "Address already in use"),
            (["--port", "0", "--key", ""], "The key must be"),
            (["--port", "0", "--guidance-strength", "1"], "has no option guidance_strength"),
        ]:
            with pytest.raises(SystemExit) as ended:
                main(["serve", "--model", folder, *arguments])
            assert (ended.value.code, cause in capsys.readouterr().err) == (2, True)


@pytest.mark.parametrize(("flags", "code"), [([], 2), (["--no-key"], 0), (["--key", "sesame"], 0)])
def test_a_public_address_needs_a_key_or_no_key(monkeypatch, capsys, folder, flags, code):
    started, create = [], socket.create_server
    monkeypatch.delenv("GISTKIT_SERVER_KEY", raising=False)
    monkeypatch.setattr(socket, "create_server", lambda *_, **__: create(("127.0.0.1", 0)))
    monkeypatch.setattr("gistkit.serving.run", lambda *arguments: started.append(arguments))
    with pytest.raises(SystemExit) as ended:
        main(["serve", "--model", folder, "--host", "0.0.0.0", *flags])
    assert (ended.value.code, bool(started)) == (code, not code)
    assert ("or pass --no-key" in capsys.readouterr().err) == bool(code)


@pytest.mark.slow
def test_sigterm_finishes_what_was_accepted(folder, monkeypatch):
    monkeypatch.setenv("GISTKIT_SERVER_KEY", "sesame")
    command = [
        sys.executable,
        "-m",
        "gistkit_cli",
        "serve",
        "--port",
        "0",
        "--model",
        folder,
        "--sentences",
        "1",
    ]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as server, ThreadPoolExecutor() as pool:
        try:
            url = next(line for line in server.stderr if line.startswith("Serving on")).split()[-1]
            assert url.startswith("http://127.0.0.1:")
            client = httpx2.Client(base_url=url, timeout=120, trust_env=False)
            assert client.get("/health", headers={"Host": "site.example"}).status_code == 403
            assert client.post("/", json={"inputs": ARTICLE}).status_code == 401
            body, key = {"inputs": [ARTICLE * 3] * 40}, {"Authorization": "Bearer sesame"}
            answer = pool.submit(client.post, "/", json=body, headers=key)
            while not client.get("/health").json()["pending"]:
                assert not answer.done()
                time.sleep(0.01)
            server.send_signal(signal.SIGTERM)
            assert [len(result["sentences"]) for result in json.loads(answer.result().text)] == [1] * 40
            assert server.wait(60) == 0
        finally:
            server.kill()
