import pytest


@pytest.fixture(autouse=True)
def no_downloaded_checker(request, monkeypatch):
    """Only a slow test gets the real checker. Others get one that trusts every sentence, and no encoder."""
    if request.node.get_closest_marker("slow") is None:
        from tiny.judges import Trusting

        monkeypatch.setattr("gistkit.grounding.loading.load_default", lambda device: Trusting())
        monkeypatch.setattr("gistkit.grounding.meaning.load_encoder", lambda device: None)
