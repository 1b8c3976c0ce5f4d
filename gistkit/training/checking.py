"""Settings from YAML, checked so that a wrong key or value is named before training starts."""

import dataclasses
import difflib
import re
from collections.abc import Iterable
from types import UnionType
from typing import Annotated, Any, NoReturn, TypeVar, get_args, get_type_hints

import yaml
from pydantic import AfterValidator, BeforeValidator, ConfigDict, TypeAdapter, ValidationError

#: A section of a recipe has no keys but its fields.
CLOSED = ConfigDict(extra="forbid")

_KINDS = {
    "bool": "true or false",
    "int": "a whole number",
    "float": "a number",
    "string": "a text",
    "list": "a list",
    "dict": "a mapping",
    "dataclass": "a mapping",
}


def _valid_pattern(pattern: str) -> str:
    try:
        re.compile(pattern)
    except re.error as error:
        raise AssertionError(f"a regular expression ({error})") from None
    return pattern


T = TypeVar("T")
Pattern = Annotated[str, AfterValidator(_valid_pattern)]
#: One item may stand for a list, and null for an empty list or mapping.
Many = Annotated[list[T], BeforeValidator(lambda v: v if isinstance(v, list) else [] if v is None else [v])]
Options = Annotated[dict[str, T], BeforeValidator(lambda value: {} if value is None else value)]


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


def read_value(hint: Any, value: Any, name: str = "") -> Any:
    """`value` as the annotated type, by pydantic. A dataclass is read from a mapping."""
    config = None if dataclasses.is_dataclass(hint) else ConfigDict(arbitrary_types_allowed=True)
    try:
        checked = TypeAdapter(hint, config=config).validate_python(value)
    except ValidationError as error:
        faults = error.errors()
        if [(fault["type"], fault["loc"]) for fault in faults] == [("list_type", ())]:
            return read_value(hint, [value], name)
        _refuse(hint, name, min(faults, key=lambda fault: fault["type"] != "unexpected_keyword_argument"))
    return value if type(value) is int and type(checked) is float else checked


def _refuse(hint: Any, name: str, fault: Any) -> NoReturn:
    # Below a section, a fault's place is a path of keys. Elsewhere it names the members of a union.
    path = [*map(str, fault["loc"])] if dataclasses.is_dataclass(hint) else [name]
    place, kind, value = ".".join(path), fault["type"], fault["input"]
    if kind == "value_error":
        raise fault["ctx"]["error"] from None
    if kind == "missing":
        raise ValueError(f"The recipe has no {place}.") from None
    if kind == "unexpected_keyword_argument":
        for key in path[:-1]:
            hint = get_args(hint)[0] if key.isdecimal() else get_type_hints(hint)[key]
            hint = get_args(hint)[0] if isinstance(hint, UnionType) else hint  # a section that may be null
        check_keys(path[-1:], get_type_hints(hint), place.removesuffix(path[-1]))
    expected = _KINDS.get(kind.partition("_")[0]) or re.sub(
        "^(Input should be|Assertion failed,) ", "", fault["msg"]
    )
    advice = ": put it in quotes" if kind == "string_type" and isinstance(value, int | float) else ""
    raise ValueError(f"{place} must be {expected}, not {value!r}{advice}.") from None
