"""Folders that an earlier gistkit saved keep loading, and keep their outputs."""

import json
import shutil

import pytest
from stored_models import STORED, outputs
from transformers import AutoConfig, AutoModel

import gistkit
from gistkit.modeling.base import FORMAT_VERSION
from gistkit.modeling.model_types import MODEL_TYPES


@pytest.mark.parametrize("model_type", MODEL_TYPES)
def test_a_stored_model_gives_its_stored_outputs(model_type):
    folder = STORED / "format-1" / model_type
    assert json.loads((folder / "config.json").read_text())["format_version"] == 1
    model, report = AutoModel.from_pretrained(folder, output_loading_info=True)
    assert not any(report.values()) and model.config.format_version == 1
    expected = json.loads((folder / "expected.json").read_text())
    found = outputs(folder, expected["record"])
    assert found["generated"] == expected["generated"]
    assert found["loss"] == pytest.approx(expected["loss"], rel=1e-4)


@pytest.mark.parametrize("name", ["seq-copy-pretrained", "index-1/model"])
def test_a_model_with_parts_that_format_1_lacks_is_in_format_2(name):
    """The tests of each model hold these folders' outputs."""
    settings = json.loads((STORED / name / "config.json").read_text())
    assert settings.pop("format_version") == AutoConfig.for_model(**settings).format_version == 2


@pytest.mark.parametrize("model_type", MODEL_TYPES)
def test_a_newer_format_is_refused(tmp_path, model_type):
    folder = shutil.copytree(STORED / "format-1" / model_type, tmp_path / "newer")
    config = json.loads((folder / "config.json").read_text()) | {"format_version": FORMAT_VERSION + 1}
    (folder / "config.json").write_text(json.dumps(config))
    for load in (AutoModel.from_pretrained, lambda path: gistkit.pipeline(model=path)):
        with pytest.raises(ValueError, match=f"stored in format {FORMAT_VERSION + 1}.*upgrade gistkit"):
            load(folder)
