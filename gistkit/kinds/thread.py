"""Mail, alone or in a thread."""

from gistkit.grounding.evidence import Encode
from gistkit.modeling.budgets import Budget, select_among
from gistkit.records import Record, Selection
from gistkit.selection.long_texts import select_from_long_text
from gistkit.tokenization.words import count_words

from .kind import Kind
from .report import REPORT_WORDS

USUAL_WORDS = 70
FEWEST_WORDS = 4  # A shorter sentence, such as a greeting, is picked only as another's context.


def _matches(record: Record, chance: float) -> bool:
    """A long memo is a report."""
    messages = [(one.document, one.message) for one in record.sentences if one.message]
    is_memo = len(set(messages)) == 1 and count_words(record.text) >= REPORT_WORDS
    return 2 * len(messages) > len(record.sentences) and not is_memo


def _select(record: Record, encode: Encode, max_words: int | None, sentences: int | None) -> Selection:
    """From the newest message back. A later sentence may overrule an earlier one, so none is passed over."""
    own, most = record.sentences, max_words or (None if sentences else USUAL_WORDS)
    said = [n for n, one in enumerate(own) if one.needs or count_words(one.text) >= FEWEST_WORDS] or [0]
    budget, chosen = Budget(most, sentences), []
    for index in said:
        if budget.full or count_words(own[index].text) > budget.words_left:
            break
        if budget.offer(own[index].text, block_similar=False):
            chosen.append(index)
    else:
        index = len(own)
    if index < len(own) and own[index].section == own[said[0]].section:  # The newest alone is too long.
        newest = [n for n in said if own[n].section == own[index].section]
        return select_among(select_from_long_text, record, newest, most, sentences)
    return Selection(chosen, [1 / place for place in range(1, len(own) + 1)], ordered=True)


THREAD = Kind(
    "thread",
    "email thread",
    "Say what it is about, who wrote what, and anything that was settled. Keep each sentence short.",
    _matches,
    _select,
    is_quotable=False,
)
