"""A small model hub on loopback, which speaks enough of the Hub's protocol for the real client."""

import base64
import hashlib
import json
import re
import socket
import sys
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import unquote, urlsplit

import huggingface_hub
import pytest
import transformers
from huggingface_hub import ModelCard, constants
from transformers import dynamic_module_utils

TOKEN = "hf_loopback"
USER = "user"
REPO = r"([^/]+/[^/]+)"


class Refusal(Exception):
    def __init__(self, status, message, code=None):
        self.status, self.message, self.code = status, message, code


class Repository:
    def __init__(self, private):
        self.private = private
        self.commits = {"0" * 40: {}}
        self.branches = {"main": "0" * 40}

    def resolve(self, revision):
        sha = self.branches.get(revision, revision)
        if sha not in self.commits:
            raise Refusal(404, "Revision not found", "RevisionNotFound")
        return sha

    def files(self, revision="main"):
        return self.commits[self.resolve(revision)]


class Hub(ThreadingHTTPServer):
    """`TOKEN` may write under `USER`. A request whose path holds `drop` loses its connection."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.repositories, self.blobs, self.requests, self.drop = {}, {}, [], None
        self.neighbours = []  # The addresses of a test's other servers.

    def add(self, name, files):
        """A public repository that already holds these files."""
        self.repositories[name] = Repository(private=False)
        self.repositories[name].files().update(files)

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()


class Handler(BaseHTTPRequestHandler):
    def log_message(self, *_):
        pass

    def serve(self):
        self.body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        self.extra = {}
        path = urlsplit(self.path).path
        self.server.requests.append(path)
        if self.server.drop and self.server.drop in path:
            return
        try:
            for method, pattern, answer in ROUTES:
                if self.command.replace("HEAD", "GET") == method and (match := re.fullmatch(pattern, path)):
                    self.reply(200, answer(self, *(unquote(part or "main") for part in match.groups())))
                    return
            raise Refusal(404, "No such route")
        except Refusal as refusal:
            self.extra |= {"X-Error-Message": refusal.message, "X-Error-Code": refusal.code or ""}
            self.reply(refusal.status, {"error": refusal.message})

    do_GET = do_HEAD = do_POST = do_PUT = serve

    def reply(self, status, content):
        data = content if isinstance(content, bytes) else json.dumps(content).encode()
        self.send_response(status)
        for name, value in {
            "Content-Type": "application/json",
            "Content-Length": len(data),
            **self.extra,
        }.items():
            self.send_header(name, str(value))
        self.end_headers()
        if self.command != "HEAD":
            self.wfile.write(data)

    @property
    def signed_in(self):
        return self.headers.get("Authorization") == f"Bearer {TOKEN}"

    def may_write(self, name):
        if not self.signed_in:
            raise Refusal(401, "Invalid credentials in Authorization header")
        if not name.startswith(f"{USER}/"):
            raise Refusal(403, "You don't have the rights to write under this namespace")

    def repository(self, name):
        found = self.server.repositories.get(name)
        if not found or (found.private and not self.signed_in):
            raise Refusal(404, "Repository not found", "RepoNotFound")
        return found

    def whoami(self):
        self.may_write(f"{USER}/")
        return {"name": USER}

    def create(self):
        asked = json.loads(self.body)
        name = f"{asked['organization'] or USER}/{asked['name']}"
        self.may_write(name)
        private = bool(asked.get("private")) or asked.get("visibility") == "private"
        self.server.repositories.setdefault(name, Repository(private))
        return {"url": f"{self.server.url}/{name}"}

    def branch(self, name, branch):
        self.may_write(name)
        branches = self.repository(name).branches
        branches.setdefault(branch, branches["main"])
        return {}

    def info(self, name, revision):
        found = self.repository(name)
        siblings = [{"rfilename": path} for path in found.files(revision)]
        return {"id": name, "sha": found.resolve(revision), "private": found.private, "siblings": siblings}

    def tree(self, name, revision):
        files = self.repository(name).files(revision).items()
        return [
            {"type": "file", "path": path, "size": len(data), "oid": digest(data)} for path, data in files
        ]

    def preupload(self, name, _revision):
        self.may_write(name)
        paths = [file["path"] for file in json.loads(self.body)["files"]]
        modes = ["lfs" if path.endswith(".safetensors") else "regular" for path in paths]
        files = zip(paths, modes, strict=True)
        return {"files": [{"path": path, "uploadMode": mode, "shouldIgnore": False} for path, mode in files]}

    def lfs_batch(self, name):
        self.may_write(name)
        objects = json.loads(self.body)["objects"]
        for one in objects:
            one["actions"] = {"upload": {"href": f"{self.server.url}/blobs/{one['oid']}"}}
        return {"transfer": "basic", "objects": objects}

    def put_blob(self):
        self.server.blobs[hashlib.sha256(self.body).hexdigest()] = self.body
        return {}

    def commit(self, name, branch):
        self.may_write(name)
        found = self.repository(name)
        files = dict(found.files(branch))
        for line in map(json.loads, self.body.splitlines()):
            key, value = line["key"], line["value"]
            if key == "file":
                files[value["path"]] = base64.b64decode(value["content"])
            elif key == "lfsFile":
                files[value["path"]] = self.server.blobs[value["oid"]]
            elif key == "deletedFile":
                del files[value["path"]]
        check_card(files.get("README.md", b""))
        sha = digest(found.resolve(branch).encode() + self.body)
        found.commits[sha], found.branches[branch] = files, sha
        return {"commitUrl": f"{self.server.url}/{name}/commit/{sha}", "commitOid": sha}

    def download(self, name, revision, path):
        found = self.repository(name)
        self.extra["X-Repo-Commit"] = found.resolve(revision)
        if path not in found.files(revision):
            raise Refusal(404, "Entry not found", "EntryNotFound")
        data = found.files(revision)[path]
        self.extra["ETag"] = f'"{digest(data)}"'
        return data


def check_card(card):
    """The Hub takes only ISO 639 codes as languages, and two special values."""
    listed = (
        ModelCard(card.decode(), ignore_metadata_errors=True).data.language if card[:3] == b"---" else None
    )
    for code in [listed] if isinstance(listed, str) else listed or ():
        if not re.fullmatch("[a-z]{2,3}|code|multilingual", str(code)):
            raise Refusal(400, f"Invalid metadata in README.md: the language {code} is not valid")


def digest(data):
    return hashlib.sha1(data).hexdigest()


ROUTES = [
    ("POST", "/api/repos/create", Handler.create),
    ("GET", "/api/whoami-v2", Handler.whoami),
    ("POST", "/api/validate-yaml", lambda _: {}),
    ("POST", f"/api/models/{REPO}/branch/([^/]+)", Handler.branch),
    ("POST", f"/api/models/{REPO}/preupload/([^/]+)", Handler.preupload),
    ("POST", f"/api/models/{REPO}/commit/([^/]+)", Handler.commit),
    ("POST", rf"/{REPO}\.git/info/lfs/objects/batch", Handler.lfs_batch),
    ("PUT", "/blobs/[0-9a-f]+", Handler.put_blob),
    ("GET", f"/api/models/{REPO}(?:/revision/([^/]+))?", Handler.info),
    ("GET", f"/api/models/{REPO}/tree/([^/]+)", Handler.tree),
    ("GET", f"/{REPO}/resolve/([^/]+)/(.+)", Handler.download),
]


@pytest.fixture
def hub(monkeypatch, tmp_path):
    """A hub on loopback, with a token and an empty cache. No other address can be reached meanwhile."""
    # A client that was first made under the settings below would keep their address afterwards.
    clients = huggingface_hub.hf_api.api, transformers.utils.hub.hf_api()
    with Hub() as server:
        settings = {
            "HF_ENDPOINT": server.url,
            "HF_TOKEN": TOKEN,
            "HF_HOME": str(tmp_path / "hf"),
            "HF_HUB_CACHE": str(tmp_path / "hf" / "hub"),
            "HF_HUB_DISABLE_XET": "1",
            "HF_HUB_OFFLINE": "0",
            "no_proxy": "127.0.0.1",
        }
        for name, value in settings.items():
            monkeypatch.setenv(name, value)
        # The libraries read their environment once, on import.
        for name, value in {
            "ENDPOINT": server.url,
            "HUGGINGFACE_CO_URL_TEMPLATE": server.url + "/{repo_id}/resolve/{revision}/{filename}",
            "HF_HUB_CACHE": settings["HF_HUB_CACHE"],
            "HF_TOKEN_PATH": str(tmp_path / "hf" / "token"),
            "HF_HUB_DISABLE_XET": True,
            "HF_HUB_OFFLINE": False,
        }.items():
            monkeypatch.setattr(constants, name, value)
        for client in clients:
            monkeypatch.setattr(client, "endpoint", server.url)
        monkeypatch.setattr(dynamic_module_utils, "HF_MODULES_CACHE", str(tmp_path / "hf" / "modules"))
        monkeypatch.setattr(sys, "path", list(sys.path))  # transformers adds that folder
        resolve = socket.getaddrinfo

        def only_the_server(host, port, *args, **kwargs):
            if (host, port) not in (server.server_address, *server.neighbours):
                pytest.fail(f"A test asked for {host}:{port}, which is not its hub.")
            return resolve(host, port, *args, **kwargs)

        monkeypatch.setattr(socket, "getaddrinfo", only_the_server)
        monkeypatch.setattr(time, "sleep", lambda _: None)  # the client's pauses between retries
        huggingface_hub.close_session()
        yield server
        huggingface_hub.close_session()
