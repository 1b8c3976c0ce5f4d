"""Whether a summary covers its guidance, and how an extract is made to."""

from collections.abc import Sequence
from dataclasses import replace

from gistkit.grounding.drafts import content_words
from gistkit.modeling.guidance import Guide, match_guidance
from gistkit.records import Record, Selection, Selector
from gistkit.results import Result, SummarySentence

from .method import logger

GUIDE_HELD = 0.5  # The share of a guide's keywords that the sentences about it must hold.


def is_covered(guide: Guide, record: Record, sentences: Sequence[SummarySentence]) -> bool:
    """It is quoted, it is the main source of a supported sentence, or those that cite it hold its words."""
    if any(guide.text in one["text"] for one in sentences):
        return True
    if guide.index is not None:
        own = record.sentences[guide.index]

        def cited(sentence: SummarySentence) -> list[bool]:
            spans = sentence["sources"]
            return [s["document"] == own.document and own.start <= s["start"] < own.end for s in spans]

        sentences = [one for one in sentences if any(cited(one))]
        if any(
            one["verdict"] == "supported" and cited(one)[0] and "truncated" not in one for one in sentences
        ):
            return True
    words = content_words(guide.text)
    return len(words & content_words(" ".join(one["text"] for one in sentences))) >= GUIDE_HELD * len(words)


def with_uncovered(result: Result, record: Record, select: Selector | None) -> Result:
    """The result, with the guided sentences that it leaves out. `select` matches guidance by meaning."""
    nearest = (lambda text: select(replace(record, query=text), sentences=1).chosen[0]) if select else None
    guides = match_guidance(record, nearest)
    uncovered = [guide.text for guide in guides if not is_covered(guide, record, result["sentences"])]
    if not uncovered:
        return result
    logger.warning("The summary does not cover all of the guidance.")
    return result | {"uncovered": uncovered}


def guides_first(record: Record, selection: Selection) -> tuple[Selection, list[str]]:
    """The selection with the guided sentences at its head, and their texts.

    A thread's newest point stays ahead of them, since it may overrule them.
    """
    guided = [guide.index for guide in match_guidance(record) if guide.index is not None]
    lead = selection.chosen[:1] if record.is_thread else []
    chosen = [*dict.fromkeys([*lead, *guided, *selection.chosen])]
    texts = [record.sentences[index].text for index in guided]
    return replace(selection, chosen=chosen, ordered=selection.ordered and not guided), texts
