"""One optimizer with a learning rate and a warm-up for each group of parameters."""

import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import Any

from torch import nn

from .recipe import Rate

Parameters = dict[str, nn.Parameter]


def noam(step: int, *, warmup_steps: int) -> float:
    """The factor of the learning rate after `step` updates: min(t^-0.5, t * warmup^-1.5), from t = 1."""
    return min((step + 1) ** -0.5, (step + 1) * warmup_steps**-1.5)


def matching(parameters: Mapping[str, nn.Parameter], patterns: Iterable[str], key: str) -> Parameters:
    """The parameters in whose names a pattern is found. Each pattern must find one."""
    matches: Parameters = {}
    for pattern in patterns:
        if not (found := {name: p for name, p in parameters.items() if re.search(pattern, name)}):
            raise ValueError(f"{key} has {pattern!r}, which matches no parameter of the model.")
        matches |= found
    return matches


def freeze(model: nn.Module, patterns: Sequence[str]) -> None:
    """Stop training the matching parameters, and leave whatever is not trained out of the checkpoints."""
    parameters = dict(model.named_parameters(remove_duplicate=False))
    for parameter in matching(parameters, patterns, "freeze").values():
        parameter.requires_grad_(False)
    if not any(parameter.requires_grad for parameter in parameters.values()):
        raise ValueError("freeze leaves no parameter to train.")
    # A resumed run builds these again, from the same base and seed.
    fixed = {name for name, parameter in parameters.items() if not parameter.requires_grad}
    model._keys_to_ignore_on_save = fixed  # type: ignore[assignment]


def parameter_groups(
    parameters: Iterable[tuple[str, nn.Parameter]],
    rates: Sequence[Rate],
    learning_rate: float,
    weight_decay: float,
    decaying: Collection[str],
) -> list[dict[str, Any]]:
    """Each trained parameter goes to the first rate that matches its name, or else takes `learning_rate`."""
    choices = [*rates, Rate("", learning_rate)]
    members: dict[tuple[int, bool], list[nn.Parameter]] = {}
    for name, parameter in parameters:
        if parameter.requires_grad:
            index = next(i for i, rate in enumerate(choices) if re.search(rate.match, name))
            members.setdefault((index, name in decaying), []).append(parameter)
    for index, rate in enumerate(rates):
        if not any(index == used for used, _ in members):
            raise ValueError(f"The rate for {rate.match!r} matches no trained parameter that is left for it.")
    return [
        {
            "params": members[index, decays],
            "lr": choices[index].learning_rate,
            "weight_decay": weight_decay if decays else 0.0,
            "warmup_steps": choices[index].warmup_steps,
            "rate": index,
        }
        for index, decays in sorted(members)
    ]
