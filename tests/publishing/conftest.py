import socket
import sys
import time

import huggingface_hub
import pytest
import transformers
from huggingface_hub import constants
from loopback_hub import TOKEN, Hub
from tiny import tiny_model
from transformers import dynamic_module_utils

from gistkit.selection.simple import select_by_tfidf


@pytest.fixture
def hub(monkeypatch, tmp_path):
    """A hub on loopback, with a token and an empty cache. No other address can be reached meanwhile."""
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
        monkeypatch.setattr(huggingface_hub.hf_api.api, "endpoint", server.url)
        monkeypatch.setattr(transformers.utils.hub.hf_api(), "endpoint", server.url)
        monkeypatch.setattr(dynamic_module_utils, "HF_MODULES_CACHE", str(tmp_path / "hf" / "modules"))
        monkeypatch.setattr(sys, "path", list(sys.path))  # transformers adds that folder
        resolve = socket.getaddrinfo

        def only_the_server(host, port, *args, **kwargs):
            if (host, port) != server.server_address:
                pytest.fail(f"A test asked for {host}:{port}, which is not its hub.")
            return resolve(host, port, *args, **kwargs)

        monkeypatch.setattr(socket, "getaddrinfo", only_the_server)
        monkeypatch.setattr(time, "sleep", lambda _: None)  # the client's pauses between retries
        huggingface_hub.close_session()
        yield server
        huggingface_hub.close_session()


@pytest.fixture(autouse=True)
def no_second_model(monkeypatch):
    """The bundled extractors need real weights. Without them, a pipeline selects by TF-IDF."""
    monkeypatch.setattr("gistkit.pipelines.building.load_extractor", lambda *args, **kwargs: select_by_tfidf)
    monkeypatch.setattr("gistkit.pipelines.building.model_selector", lambda *args, **kwargs: None)


@pytest.fixture
def save(tmp_path):
    """Saves a tiny model with its processor, and gives the folder."""

    def save(model_type="guided_moe", name="saved", **config):
        for part in tiny_model(model_type, **config):
            part.save_pretrained(tmp_path / name)
        return tmp_path / name

    return save
