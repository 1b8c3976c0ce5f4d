"""Settings from YAML, checked against dataclasses so that a slip is named at once."""

import dataclasses
import difflib
import re
from collections.abc import Iterable, Mapping
from types import NoneType, UnionType
from typing import Any, TypeVar, Union, get_args, get_origin, get_type_hints

import yaml

Section = TypeVar("Section")

_KINDS: dict[Any, str] = {
    bool: "true or false",
    int: "a whole number",
    float: "a number",
    str: "a text",
    list: "a list",
    dict: "a mapping",
}


class _Loader(yaml.SafeLoader):
    """Reads 2e-3 as a number, which YAML 1.1 does not, and refuses a repeated key."""

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Any, Any]:
        keys = [key.value for key, _ in node.value]
        if repeated := [key for key in keys if keys.count(key) > 1]:
            raise yaml.YAMLError(f"the key {repeated[0]!r} is given twice")
        return super().construct_mapping(node, deep)


_Loader.add_implicit_resolver(
    "tag:yaml.org,2002:float", re.compile(r"[-+]?\d+(\.\d*)?[eE][-+]?\d{1,2}$"), list("-+0123456789")
)


def parse_yaml(text: str | bytes, subject: str) -> Any:
    try:
        return yaml.load(text, _Loader)
    except yaml.YAMLError as error:
        raise ValueError(f"{subject} is not valid YAML: {' '.join(str(error).split())}") from None


def check_keys(given: Iterable[Any], known: Iterable[str], place: str) -> None:
    """Refuse the first key that is not known, naming the nearest one that is."""
    known = sorted(name for name in known if not name.startswith("_"))
    for key in given:
        if key not in known:
            near = difflib.get_close_matches(str(key), known, n=1)
            if near:
                hint = f": did you mean {place}{near[0]}?"
            else:
                hint = f": the keys there are {', '.join(known)}." if len(known) <= 40 else "."
            raise ValueError(f"The recipe has an unknown key, {place}{key}{hint}")


def read_section(cls: type[Section], values: Any, place: str = "") -> Section:
    """A dataclass from a mapping, with every key and type checked."""
    fields = dataclasses.fields(cls)  # type: ignore[arg-type]
    values = read_value(dict, values, place.rstrip(".") or "The recipe")
    check_keys(values, (field.name for field in fields), place)
    for field in fields:
        if field.default is field.default_factory is dataclasses.MISSING and field.name not in values:
            raise ValueError(f"The recipe has no {place}{field.name}.")
    hints = get_type_hints(cls)
    return cls(**{key: read_value(hints[key], value, place + key) for key, value in values.items()})


def read_value(hint: Any, value: Any, name: str) -> Any:
    """`value` as the annotated type. One item may stand for a list; a type unknown here takes anything."""
    options = get_args(hint) if get_origin(hint) in (Union, UnionType) else (hint,)
    kinds = [get_origin(option) or option for option in options]
    if value is None and NoneType in kinds:
        return None
    for option, kind in zip(options, kinds, strict=True):
        if isinstance(kind, type) and dataclasses.is_dataclass(kind):
            return read_section(kind, value, f"{name}.")
        if kind is list and (isinstance(value, list) or (len(set(kinds) - {NoneType}) == 1)):
            items = value if isinstance(value, list) else [] if value is None else [value]
            item_hint = (*get_args(option), Any)[0]
            return [read_value(item_hint, item, f"{name}.{i}") for i, item in enumerate(items)]
    if type(value) in kinds or (type(value) is int and float in kinds):
        return value
    if type(value) is float and int in kinds and value.is_integer():
        return int(value)
    if value is None and dict in kinds:
        return {}
    if any(kind not in _KINDS and kind is not NoneType for kind in kinds):
        return value
    expected = " or ".join(_KINDS[kind] for kind in kinds if kind is not NoneType)
    advice = ": put it in quotes" if str in kinds and isinstance(value, int | float) else ""
    raise ValueError(f"{name} must be {expected}, not {value!r}{advice}.")


def check_pattern(pattern: str, name: str) -> None:
    try:
        re.compile(pattern)
    except re.error as error:
        raise ValueError(f"{name} is not a regular expression: {pattern!r} ({error}).") from None


def check_positive(section: Mapping[str, Any], place: str, *names: str) -> None:
    for name in names:
        if (value := section.get(name)) is not None and not value > 0:
            raise ValueError(f"{place}{name} must be above 0, not {value}.")
