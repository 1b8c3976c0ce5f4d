"""Moving a pretrained encoder's weights into one with other settings, such as fewer layers."""

from collections.abc import Mapping
from typing import Any


def change_settings(config: Any, changes: Mapping[str, Any], base: str) -> None:
    if unknown := [key for key in changes if not hasattr(config, key)]:
        raise ValueError(f"The encoder {base} has no setting {unknown[0]}.")
    config.update(changes)


def fill_weights(encoder: Any, pretrained: Any, base: str) -> None:
    """Every weight of `encoder` comes from `pretrained`, which may have more."""
    weights, wanted = pretrained.state_dict(), encoder.state_dict()
    for name, tensor in wanted.items():
        if name not in weights or weights[name].shape != tensor.shape:
            raise ValueError(f"encoder_config asks for more than {base} has: its {name} does not fit.")
    encoder.load_state_dict({name: weights[name] for name in wanted})
