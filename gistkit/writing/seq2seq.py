"""Any sequence-to-sequence model as a writer."""

from collections.abc import Sequence
from typing import Any

import regex

from gistkit.modeling.progress import reporting_drafts
from gistkit.records import Record
from gistkit.request import Request
from gistkit.tokenization.languages import detect_language, language_name
from gistkit.tokenization.words import count_words, join_sentences

from .prompted import TRAINED_WORDS, as_draft, best_within, escape_special_tokens
from .search import is_search_option
from .showing import as_shown
from .writer import Assignment, Draft, Writer

WINDOW = 512  # tokens, if neither the tokenizer nor the model has a limit
PROMPT_ROOM = 24
TOKENS_A_WORD = 1.4
LEAST_TOKENS = 18  # A model that is tuned on instructions stops after one short sentence, if it may.
USUAL_TOKENS = 128
MOST_UNKNOWN = 0.2  # A text with a greater share of unknown tokens is in a script that the model lacks.

_INSTRUCTED = regex.compile(r"(?i)flan|instruct|(?<![a-z])m?t0|lamini")


class Seq2SeqWriter(Writer):
    """A model whose name says that it is tuned on instructions is asked. Any other gets its task prefix."""

    part_words = 30

    def __init__(self, model: Any, tokenizer: Any) -> None:
        self.model, self.tokenizer = model, tokenizer
        self.is_trained = hasattr(model.config, TRAINED_WORDS)
        self.instructed = bool(_INSTRUCTED.search(model.name_or_path or "")) and not self.is_trained
        self.paraphrases = self.instructed or self.is_trained
        task = dict((getattr(model.config, "task_specific_params", None) or {}).get("summarization") or {})
        self.prefix = task.pop("prefix", "")
        self.usual = {"no_repeat_ngram_size": 3} | ({} if self.paraphrases else task)
        limits = (tokenizer.model_max_length, getattr(model.config, "max_position_embeddings", None))
        self.window = min((limit for limit in limits if limit and limit < 10**6), default=WINDOW)

    def write(self, assignments: Sequence[Assignment], request: Request) -> list[Draft]:
        return self.write_by_length(assignments, lambda alike: self._write(alike, request))

    def fits(self, record: Record) -> bool:
        return (
            len(record.sentences) < self.window and self._size(as_shown(record)) <= self.window - PROMPT_ROOM
        )

    def check(self, record: Record) -> None:
        sample = record.text[:2000]
        ids = self.tokenizer(sample, add_special_tokens=False, verbose=False)["input_ids"]
        if ids.count(self.tokenizer.unk_token_id) > MOST_UNKNOWN * len(ids) and not sample.isascii():
            language = language_name(record.language or detect_language(record.text))
            raise ValueError(
                f"This model cannot read this text, which is in {language}. The extractive method can."
            )

    def takes(self, option: str) -> bool:
        return (
            self.instructed
            if option == "instruction"
            else option != "guidance_strength" and is_search_option(option)
        )

    def _write(self, assignments: Sequence[Assignment], request: Request) -> list[Draft]:
        prompts = [self.prompt_ids(one, request) for one in assignments]
        batch = self.tokenizer.pad({"input_ids": prompts}, return_tensors="pt")
        inputs = {name: batch[name].to(self.model.device) for name in ("input_ids", "attention_mask")}
        inputs |= reporting_drafts(self.tokenizer, len(prompts))
        search = self._search(assignments[0], request)
        found = self.model.generate(**inputs, **search)
        ends = self.model.generation_config.eos_token_id
        ends = set(ends if isinstance(ends, list) else [ends])
        drafts = []
        for assignment, ids in zip(assignments, found.tolist(), strict=True):
            text = self.tokenizer.decode(ids, skip_special_tokens=True).replace(
                "<n>", " "
            )  # Pegasus's newline
            text = regex.sub(r" (?=[.,;!?](?: |$))", "", text)
            draft = as_draft(text, ends.isdisjoint(ids[1:]), request.max_words, assignment.length.most)
            drafts.append(assignment.verify_claims([one[0].upper() + one[1:] for one in draft]))
        return drafts

    def _search(self, assignment: Assignment, request: Request) -> dict[str, Any]:
        """The user's settings, over those that the length needs, over the model's own."""
        usual, most = dict(self.usual), assignment.length.most
        least = usual.pop("min_length", None) or self.model.generation_config.min_length or 0
        longest = usual.pop("max_length", None) or max(
            self.model.generation_config.max_length or 0, USUAL_TOKENS
        )
        longest = min(round(2 * most) + 8 if most else longest, longest, self.window - 1)
        if self.instructed:
            least = (
                round(0.7 * TOKENS_A_WORD * assignment.length.aim) if assignment.length.aim else LEAST_TOKENS
            )
        lengths = {"min_length": min(least, round(0.7 * (most or longest))), "max_length": longest}
        if "max_new_tokens" in request.search:
            lengths["max_length"] = None
        return usual | lengths | dict(request.search)

    def prompt_ids(self, assignment: Assignment, request: Request) -> list[int]:
        """The guides come first, which is what such a model attends to most."""
        record = assignment.record
        guides = "" if record.query else join_sentences(self.guidance(assignment))
        asked = self.prefix
        if self.instructed:
            purpose = f", with only {request.instruction}" if request.instruction else ""
            asked = f"Summarize this {assignment.subject}{purpose}:\n\n"
        if not self.fits(record):
            room = self.window - PROMPT_ROOM - self._size(guides)
            record = best_within(assignment, assignment.order, room, self._size)
        text = f"{guides}\n\n{as_shown(record)}".strip()
        prompt = asked + escape_special_tokens(text, self.tokenizer.all_special_tokens)
        return self.tokenizer(prompt, truncation=True, max_length=self.window)["input_ids"]

    def _size(self, text: str) -> int:
        if count_words(text) > 2 * self.window:
            return 2 * self.window
        return len(self.tokenizer(text, add_special_tokens=False, verbose=False)["input_ids"])
