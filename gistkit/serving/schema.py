"""What a request may hold, and what comes back. The parameters are made from Request's fields."""

import re
from dataclasses import fields
from os import PathLike
from typing import Annotated, Any, Literal, get_args, get_type_hints

from pydantic import BaseModel, ConfigDict, Field, SkipValidation, create_model

from gistkit.request import Request

LARGEST_NUMBER = 1_000_000
Count = Annotated[int, Field(ge=0, le=LARGEST_NUMBER)]


class _Closed(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True, allow_inf_nan=False)


class Search(_Closed):
    """Arguments of `generate`. Its others are refused: some can name code, or cost without limit."""

    max_length: Count | None = None
    min_length: Count | None = None
    max_new_tokens: Count | None = None
    min_new_tokens: Count | None = None
    num_beams: int | None = Field(None, ge=1, le=16)
    early_stopping: bool | None = None
    length_penalty: float | None = Field(None, ge=-10, le=10)
    no_repeat_ngram_size: int | None = Field(None, ge=0, le=20)
    repetition_penalty: float | None = Field(None, ge=0.1, le=10)
    do_sample: bool | None = None
    temperature: float | None = Field(None, ge=0.01, le=100)
    top_k: Count | None = None
    top_p: float | None = Field(None, gt=0, le=1)


class _Parameters(Search):
    template: Literal["minutes", "status", "brief", "none"] | None = Field(
        None, description="The sections to write."
    )
    generate_parameters: Search | None = None
    clean_up_tokenization_spaces: bool | None = Field(None, description="No effect: spacing is always clean.")

    def options(self) -> dict[str, Any]:
        """Those that were given, as `Request.of` takes them."""
        given = self.model_dump(exclude_none=True)
        return given.pop("generate_parameters", {}) | given


def _request_fields() -> dict[str, Any]:
    """Each field of Request that cannot name a file, as an optional one, with its line of the docstring."""
    lines = re.findall(r"^ +([\w, ]+): (.+)", Request.__doc__ or "", re.MULTILINE)
    described = {name: text for names, text in lines for name in names.split(", ")}
    hints, found = get_type_hints(Request), {}
    for name in (one.name for one in fields(Request) if one.name != "search"):
        if PathLike[str] in get_args(hints[name]):
            continue
        bound: Any = {"le": LARGEST_NUMBER} if {int, float} & {*get_args(hints[name])} else {}
        found[name] = (hints[name] | None, Field(None, description=described.get(name), **bound))
    return found


Parameters: Any = create_model("Parameters", __base__=_Parameters, **_request_fields())


class DatedText(BaseModel):
    text: str
    date: str | None = None
    title: str | None = None


class Row(BaseModel):
    """A record, with `document` or `documents`."""

    document: str | None = None
    documents: list[str | DatedText] | None = None
    query: str | None = None
    guidance: str | list[str] | None = None
    language: str | None = None
    summary: str | None = Field(None, description="What the `check` method checks.")


class Task(_Closed):
    # `parse_record` checks the inputs, and words its refusals better.
    inputs: SkipValidation[str | Row | list[str | Row]] = Field(description="The text itself, never a file.")
    parameters: Parameters | None = None
    options: dict[str, Any] | None = Field(
        None, description="The Hub's `wait_for_model`, and such. No effect."
    )


class Health(BaseModel):
    status: Literal["ok"] = "ok"
    pending: int = Field(description="The inputs that wait, or are being summarized.")


class Refusal(BaseModel):
    error: str


def explain(errors: Any) -> str:
    """Pydantic's errors in words: the first for each of the first few fields."""
    lines: dict[str, str] = {}
    for error in errors:
        if error["type"] == "json_invalid":
            return f"The body is not valid JSON: {error['ctx']['error']}."
        path = [str(part)[:60] for part in error["loc"] if part != "body"]
        if error["type"] == "extra_forbidden":
            lines[".".join(path)] = "the server has no such option"
        else:  # The path goes on into each member of a union.
            depth = 3 if "generate_parameters" in path else 2
            lines.setdefault(".".join(path[:depth]) or "The body", error["msg"])
    return "; ".join(f"{name}: {line}" for name, line in [*lines.items()][:5]) + "."
