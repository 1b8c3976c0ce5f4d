"""The table of default models."""

import json
from pathlib import Path

import pytest

from gistkit.modeling import catalog
from gistkit.modeling.unpacking import starter_folder, starter_names


@pytest.mark.parametrize("starter", starter_names())
def test_a_starter_downloads_only_what_the_table_lists(starter):
    manifest, config = (
        json.loads((starter_folder(starter) / f"{n}.json").read_text()) for n in ("starter", "config")
    )
    assert catalog.default_model(manifest["base"]).revision == manifest["revision"]
    if config.get("reranker"):
        assert catalog.default_model(config["reranker"]).revision == config["reranker_revision"]


def test_the_readme_lists_each_model_with_its_licence_and_its_data():
    readme = (Path(__file__).parents[2] / "README.md").read_text("utf-8")
    section = readme.partition("## Default models")[2].partition("\n## ")[0]
    rows = [line.strip("| ").split(" | ") for line in section.splitlines() if line.startswith("|")][2:]
    listed = {(name, job, licence) for name, job, licence, data in rows if data.strip()}
    assert listed == {(model.name, model.job, model.licence) for model in catalog.DEFAULT_MODELS}


def test_a_download_is_announced_with_its_size_unless_it_is_cached(monkeypatch, caplog):
    announce = catalog.announce_download.__wrapped__
    monkeypatch.setattr(catalog, "is_downloaded", lambda name, revision: name == catalog.ENCODER.name)
    for name in (catalog.BART.name, catalog.ENCODER.name, "owner/model"):
        announce(name)
    assert caplog.messages == [
        "Fetching facebook/bart-large-cnn (1.6 GB), which writes news. This happens once."
    ]
