import pytest


@pytest.fixture(autouse=True)
def no_downloaded_checker(request, monkeypatch):
    """Only a slow test gets the real checker. Others get one that trusts every sentence, and no encoder."""
    if request.node.get_closest_marker("slow") is None:
        from tiny.judges import Trusting

        monkeypatch.setattr("gistkit.grounding.loading.load_default", lambda device: Trusting())
        monkeypatch.setattr("gistkit.grounding.meaning.load_encoder", lambda device, name: None)


@pytest.fixture(autouse=True)
def no_downloaded_writer(request, monkeypatch):
    """The models that gistkit chooses by kind of text cannot be fetched, except by a slow test."""
    for name in ("GISTKIT_ENDPOINT", "GISTKIT_MODEL"):
        monkeypatch.delenv(name, raising=False)
    if request.node.get_closest_marker("slow") is None:
        from gistkit.modeling import catalog, pretrained

        def refuse(name):
            if catalog.default_model(name):
                raise OSError(f"The model {name} could not be loaded: no network.")

        fetch = pretrained.fetch
        monkeypatch.setattr(pretrained, "announce_download", refuse)
        monkeypatch.setattr(
            pretrained, "fetch", lambda kind, name, **o: refuse(name) or fetch(kind, name, **o)
        )
