"""Hub data sets, through the real clients and a server on loopback."""

import hashlib
import io
import json
import re
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qs, unquote, urlsplit

import datasets
import huggingface_hub
import pyarrow.parquet
import pytest
from tiny.routers import running

from gistkit.prediction import Rows, predict
from gistkit.reading import read_records
from gistkit.reading.sources import content_digest

NAME = "user/DailyNews"


class Handler(BaseHTTPRequestHandler):
    def log_message(self, *_):
        pass

    def serve(self):
        hub, path = self.server, unquote(urlsplit(self.path).path)
        body = self.rfile.read(int(self.headers.get("Content-Length", 0))).decode()
        entries = [
            {"type": "file", "path": p, "size": len(d), "oid": hub.commit} for p, d in hub.files.items()
        ]
        status, data = 200, None
        if found := re.search(r"/resolve/\w+/(.+)", path):
            data = hub.files.get(found[1])
            if data and self.command == "GET":
                hub.fetched.add(found[1])
                if part := re.fullmatch(r"bytes=(\d+)-(\d*)", self.headers.get("Range", "")):
                    status, data = 206, data[int(part[1]) : int(part[2] or len(data)) + 1]
        elif "/paths-info/" in path:
            data = [entry for entry in entries if entry["path"] in parse_qs(body).get("paths", body)]
        elif "/tree/" in path:
            data = entries if re.search(r"/tree/\w+/?$", path) else None
        else:
            data = {"id": NAME, "sha": hub.commit, "siblings": [{"rfilename": name} for name in hub.files]}
        self.send_response(404 if data is None else status)
        if data is None:
            self.send_header("X-Error-Code", "EntryNotFound")
        data = data if isinstance(data, bytes) else json.dumps({} if data is None else data).encode()
        self.send_header("Content-Length", str(len(data)))
        self.send_header("X-Repo-Commit", hub.commit)
        self.send_header("ETag", f'"{hashlib.sha1(data).hexdigest()}"')
        self.end_headers()
        if self.command != "HEAD":
            self.wfile.write(data)

    do_GET = do_HEAD = do_POST = serve


def publish(hub, suffix, word, commit):
    hub.files, hub.commit = {}, commit * 40
    for name in ("test-0", "test-1", "test-2", "train-0"):
        rows = [{"article": f"{word} {number} of {name}."} for number in range(5)]
        data = io.BytesIO("".join(json.dumps(row) + "\n" for row in rows).encode())
        if suffix == "parquet":
            pyarrow.parquet.write_table(pyarrow.Table.from_pylist(rows), data := io.BytesIO())
        hub.files[f"{name}.{suffix}"] = data.getvalue()
    huggingface_hub.HfFileSystem.clear_instance_cache()


@pytest.fixture
def hub(tmp_path, monkeypatch):
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.fetched, url = set(), f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        for name, value in {
            "HF_ENDPOINT": url,
            "HUB_DATASETS_URL": url + "/datasets/{repo_id}/resolve/{revision}/{path}",
            "HF_DATASETS_CACHE": tmp_path / "datasets",
            "DOWNLOADED_DATASETS_PATH": tmp_path / "downloads",
            "HF_HUB_OFFLINE": False,
            "HF_UPDATE_DOWNLOAD_COUNTS": False,  # This and the next would call other hosts.
            "USE_PARQUET_EXPORT": False,
        }.items():
            monkeypatch.setattr(datasets.config, name, value)
        for name, value in {
            "ENDPOINT": url,
            "HUGGINGFACE_CO_URL_TEMPLATE": url + "/{repo_id}/resolve/{revision}/{filename}",
            "HF_HUB_CACHE": str(tmp_path / "hub"),
            "HF_HUB_OFFLINE": False,
            "HF_HUB_DISABLE_TELEMETRY": True,
            "HF_HUB_DISABLE_IMPLICIT_TOKEN": True,
        }.items():
            monkeypatch.setattr(huggingface_hub.constants, name, value)
        yield server
        server.shutdown()


def first(limit, split="test"):
    return [record["document"] for record in read_records(NAME, split=split, limit=limit)]


@pytest.mark.parametrize("suffix", ["jsonl", "parquet"])
def test_a_limit_fetches_only_the_files_that_it_needs(hub, suffix):
    publish(hub, suffix, "Old", "a")
    assert first(2) == ["Old 0 of test-0.", "Old 1 of test-0."]
    assert f"test-0.{suffix}" in hub.fetched
    assert not {f"test-1.{suffix}", f"test-2.{suffix}"} & hub.fetched
    digest = content_digest(NAME, "test", None, 2)
    assert len(read_records(NAME, split="test", limit=2)) == 2
    assert content_digest(NAME, "test", None, 2) == digest

    publish(hub, suffix, "New", "b")
    assert first(2)[0] == "New 0 of test-0."
    assert content_digest(NAME, "test", None, 2) != digest


def test_predict_with_a_limit_streams(hub, tmp_path):
    publish(hub, "jsonl", "Old", "a")
    rows = Rows(NAME, split="test", limit=2)
    outcome = predict(rows, tmp_path / "out.jsonl", running(lambda records: [{}] * len(records)), settings={})
    assert (outcome.rows, outcome.failed) == (2, 0)
    assert not {"test-1.jsonl", "test-2.jsonl"} & hub.fetched


def test_a_set_that_was_downloaded_keeps_its_digest_so_that_a_run_resumes(hub):
    publish(hub, "jsonl", "Old", "a")
    assert len(first(None)) == 15
    assert content_digest(NAME, "test", None, 2) == content_digest(NAME, "test", None)


def test_splits_with_a_limit(hub):
    publish(hub, "jsonl", "Old", "a")
    with pytest.raises(ValueError, match="has the splits train, test"):
        first(1, None)
    assert first(1, "test[6:]") == ["Old 1 of test-1."]
