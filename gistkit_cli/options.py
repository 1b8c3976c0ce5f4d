"""The options that several verbs share."""

import hashlib
import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import asdict, dataclass
from enum import StrEnum, auto
from functools import cached_property, wraps
from inspect import Signature, signature
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Option

from .terminal import quiet_loading

if TYPE_CHECKING:
    from gistkit.pipelines.routing import Router
    from gistkit.records import Record
    from gistkit.request import Request
    from gistkit.results import Outcome, Result


class MethodName(StrEnum):
    abstractive = auto()
    extractive = auto()
    headline = auto()
    check = auto()


class KindName(StrEnum):
    news = auto()
    conversation = auto()
    thread = auto()
    reviews = auto()
    report = auto()
    document = auto()


class StyleName(StrEnum):
    paragraph = auto()
    bullets = auto()


Method = Annotated[
    MethodName | None,
    Option(help="Write, pick sentences, shorten one, or check a row's summary. Default: as the model does."),
]
Query = Annotated[str | None, Option(metavar="TEXT", help="A question or topic to summarize for.")]
Guidance = Annotated[
    list[str] | None, Option(metavar="SENTENCE", help="What a written summary should cover. May be repeated.")
]
GuidanceStrength = Annotated[float | None, Option(min=0, metavar="X", help="How hard guidance steers.")]
Extractor = Annotated[
    str | None, Option(metavar="NAME", help="What picks sentences: a name, or a trained model's folder.")
]
Model = Annotated[
    str | None, Option(metavar="ID", help="A starter, a model folder or a Hub id. Default: by kind of text.")
]
Endpoint = Annotated[
    str | None,
    Option(metavar="URL", help="An OpenAI-compatible server that writes. Its key: GISTKIT_API_KEY."),
]
Words = Annotated[int | None, Option(min=1, metavar="N", help="The length to aim at.")]
Style = Annotated[StyleName | None, Option(help="A paragraph, as by default, or one line a point.")]
Instruction = Annotated[str | None, Option(metavar="TEXT", help="What the summary is for.")]
Template = Annotated[
    str | None,
    Option(metavar="NAME", help="The sections to write: minutes, status, brief, none, or a YAML file."),
]
SummaryLanguage = Annotated[
    str | None, Option(metavar="CODE", help="The language to write in. Default: the text's.")
]
Kind = Annotated[KindName | None, Option(help="What the text is. Default: detected.")]
MaxWords = Annotated[int | None, Option(min=1, metavar="N", help="The most words in a summary.")]
Sentences = Annotated[int | None, Option(min=1, metavar="N", help="The most sentences in a summary.")]
Shorten = Annotated[bool, Option("--shorten", help="Shorten picked sentences with the headline model.")]
NewestFirst = Annotated[
    bool, Option("--newest-first", help="The documents have no dates, but run from newest to oldest.")
]
Scores = Annotated[bool, Option("--scores", help="Also give every source sentence's score.")]
Language = Annotated[str | None, Option(metavar="CODE", help="The text's language. Default: detected.")]
Checker = Annotated[str | None, Option(metavar="ID", help="A model that checks, or: endpoint.")]
Check = Annotated[
    bool | None, Option("--check/--no-check", help="Check the summary. Default: if it is abstractive.")
]
Index = Annotated[
    str | None, Option(metavar="FOLDER", help="Keep the documents' encodings here, for further questions.")
]
Precision = Annotated[str, Option(metavar="NAME", help="auto, float32, bfloat16, float16, int8 or int4.")]
Device = Annotated[str | None, Option(metavar="NAME", help="cpu, cuda, cuda:1... Default: a GPU, if any.")]
BatchSize = Annotated[int, Option(min=1, metavar="N", help="How many inputs the model takes at once.")]

Html = Annotated[
    Path | None, Option(metavar="OUT", help="Also write a page of the summary beside its sources.")
]
Markdown = Annotated[
    Path | None, Option(metavar="OUT", help="Also write it as Markdown, with citations and verdicts.")
]

Columns = Annotated[
    list[str] | None,
    Option("--column", metavar="FIELD=NAME", help="The column that holds a field. May be repeated."),
]
Split = Annotated[str | None, Option(metavar="NAME", help="The split of a Hub data set or a folder.")]
Subset = Annotated[str | None, Option(metavar="NAME", help="The configuration of a Hub data set.")]


@dataclass
class Summarizer:
    """Records in, results out. Its fields are the options of each verb that summarizes.

    Nothing is loaded until the first call.
    """

    method: Method = None
    query: Query = None
    guidance: Guidance = None
    guidance_strength: GuidanceStrength = None
    extractor: Extractor = None
    model: Model = None
    endpoint: Endpoint = None
    kind: Kind = None
    template: Template = None
    summary_language: SummaryLanguage = None
    instruction: Instruction = None
    style: Style = None
    words: Words = None
    max_words: MaxWords = None
    sentences: Sentences = None
    shorten: Shorten = False
    newest_first: NewestFirst = False
    scores: Scores = False
    language: Language = None
    checker: Checker = None
    check: Check = None
    index: Index = None
    precision: Precision = "auto"
    device: Device = None
    batch_size: BatchSize = 8

    brief = False  # Whether it will write only a summary or two.

    def __post_init__(self) -> None:
        from gistkit.tokenization.words import has_word

        texts: dict[str, Sequence[str | None]]
        texts = {
            "query": [self.query],
            "guidance": self.guidance or [],
            "language": [self.language],
            "instruction": [self.instruction],
        }
        for name, values in texts.items():
            if any(value is not None and not has_word(value) for value in values):
                raise ValueError(f"--{name} is blank: give it some words, or leave it out.")
        if self.guidance_strength is not None and not math.isfinite(self.guidance_strength):
            raise ValueError("--guidance-strength must be a finite number.")

    def run(self, rows: Iterable[Any], **options: Any) -> Iterator["Outcome[Any]"]:
        """`Router.run`, with these options."""
        with quiet_loading():
            yield from self.router.run(rows, self.request, batch_size=self.batch_size, **options)

    def one(self, record: "Record") -> "Result":
        [outcome] = self.run([record])
        if isinstance(outcome.result, Exception):
            raise outcome.result
        return outcome.result

    @property
    def request(self) -> "Request":
        from gistkit.request import Request

        return Request(**self._values_for(Request))

    @cached_property
    def router(self) -> "Router":
        from gistkit.pipelines.routing import Router

        return Router(**self._values_for(Router), brief=self.brief)

    def settings(self) -> dict[str, Any]:
        """All that decides a result, by its flag. A folder counts as changed when one of its files has."""
        values = asdict(self) | {n: _stamped(getattr(self, n)) for n in ("model", "extractor", "checker")}
        if self.template and Path(self.template).is_file():
            values["template"] = hashlib.sha256(Path(self.template).read_bytes()).hexdigest()
        del values["device"], values["batch_size"], values["index"]
        return {f"--{name.replace('_', '-')}": value for name, value in values.items()}

    def _values_for(self, cls: Any) -> dict[str, Any]:
        names = signature(cls).parameters
        values = {name: value for name, value in asdict(self).items() if name in names}
        return {name: str(value) if isinstance(value, StrEnum) else value for name, value in values.items()}


def summarizing(verb: Callable[..., None]) -> Callable[..., None]:
    """Give the verb an option for each field of a Summarizer, in the place of its `summarizer` argument."""
    shared = signature(Summarizer).parameters

    @wraps(verb)
    def run(**given: Any) -> None:
        verb(summarizer=Summarizer(**{name: given.pop(name) for name in shared}), **given)

    own = signature(verb).parameters.values()
    parameters = [p for one in own for p in (shared.values() if one.name == "summarizer" else [one])]
    run.__signature__ = Signature(parameters)  # type: ignore[attr-defined]
    run.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    return run


def _stamped(name: str | None) -> Any:
    if not name or not Path(name).is_dir():
        return name
    files = sorted(file for file in Path(name).iterdir() if file.suffix in (".safetensors", ".json"))
    return [[file.name, file.stat().st_size, file.stat().st_mtime_ns] for file in files]


def parse_columns(pairs: Sequence[str] | None) -> dict[str, str]:
    """`document=body` as `{"document": "body"}`."""
    columns = {}
    for pair in pairs or ():
        field, _, name = (part.strip() for part in pair.partition("="))
        if not field or not name:
            raise ValueError(f"--column takes FIELD=NAME, such as document=body, not {pair!r}.")
        if field in columns:
            raise ValueError(f"--column names the field {field!r} twice.")
        columns[field] = name
    return columns
