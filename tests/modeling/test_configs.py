import ast
import dataclasses
import re

import pytest
from transformers import CONFIG_MAPPING

from gistkit.modeling.model_types import MODEL_TYPES


@pytest.mark.parametrize("model_type", MODEL_TYPES)
def test_every_field_is_documented_with_its_default(model_type):
    config = CONFIG_MAPPING[model_type]
    found = re.findall(r"(\w+) \(default ([^)]+)\)", config.__doc__)
    documented = {name: ast.literal_eval(default) for name, default in found}
    assert documented.keys() >= vars(config)["__annotations__"].keys() - {"is_encoder_decoder"}
    assert documented.items() <= {field.name: field.default for field in dataclasses.fields(config)}.items()
