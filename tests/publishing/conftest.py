import pytest
from loopback_hub import hub as hub
from tiny import tiny_model

from gistkit.selection.simple import select_by_tfidf


@pytest.fixture(autouse=True)
def no_second_model(monkeypatch):
    """The bundled extractors need real weights. Without them, a pipeline selects by TF-IDF."""
    monkeypatch.setattr("gistkit.pipelines.models.load_extractor", lambda *args, **kwargs: select_by_tfidf)
    monkeypatch.setattr("gistkit.pipelines.models.model_selector", lambda *args, **kwargs: None)


@pytest.fixture
def save(tmp_path):
    """Saves a tiny model with its processor, and gives the folder."""

    def save(model_type="guided_moe", name="saved", **config):
        for part in tiny_model(model_type, **config):
            part.save_pretrained(tmp_path / name)
        return tmp_path / name

    return save
