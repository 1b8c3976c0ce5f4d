"""What a summary claims: its sentences without their layout, their clauses, and what their place adds."""

import regex

from gistkit.records import Section
from gistkit.tokenization.lexicon import FUNCTION_WORDS, word_set
from gistkit.tokenization.sentences import clean_text, split_sentences
from gistkit.tokenization.words import count_words, has_word, terms

LONGEST_LABEL = 3  # A lead-in of no more words, such as "Key points:" or "Sure!", states nothing.
SHORTEST_CLAUSE = 5  # words
LONG_SENTENCE = 16  # words

#: A sentence that opens with one of these means little without the one before it.
REFERRING = word_set("he she his her they their therefore thus hence consequently so")

_MARKER = regex.compile(r"(?:[•◦▪‣●■·]\s*|(?:[-*+–>]|#{1,6}|\(?\d{1,2}[.)])\s+)+")
_EMPHASIS = regex.compile(r"(\*{1,2}|__)(?=\S)([^*]{1,600}?)(?<=\S)\1")
_MARKDOWN_HEADING = regex.compile(
    r"(?m)^\ufeff? {0,3}#{1,6}[ \t].*$"
    r"|(?<=\A|\n\r?\n)[^\n]*[^\s.!?。][ \t]*\r?\n {0,3}(?:={2,}|-{2,})[ \t\r]*$"
)
_LABEL = regex.compile(r".*[:：][*_]*|\w+!|\*\*[^*.!?]+\*\*")
_OF_ITSELF = regex.compile(
    r"\b(?:here|below|following)\b.{0,40}\bsummar|^\W*summary of (?:the|this) \w+\W*$", regex.IGNORECASE
)
_CLAUSE_END = regex.compile(r"(?<=[,;:] |[，；：]| [–—] )")


def split_summary(summary: str, language: str | None = None) -> list[str]:
    """Its sentences, less Markdown's headings and lead-ins that state nothing: "Here is a summary:"."""
    body = _MARKDOWN_HEADING.sub("", summary)
    texts = [one.text for one in split_sentences(body if has_word(body) else summary, language=language)]
    texts = [text for text in texts if has_word(claim_of(text))]
    return [text for text in texts if not _is_label(text)] or texts


def claim_of(sentence: str) -> str:
    """The sentence without a bullet, a list number or Markdown's emphasis."""
    text = clean_text(sentence)
    marker = _MARKER.match(text)
    return _EMPHASIS.sub(r"\2", text[marker.end() :] if marker else text)


def clauses_of(claim: str) -> list[str]:
    """The parts of a long sentence between its commas and semicolons. A short sentence has none."""
    clauses = [""]
    for piece in _CLAUSE_END.split(claim) if count_words(claim) >= LONG_SENTENCE else ():
        if min(count_words(clauses[-1]), count_words(piece)) >= SHORTEST_CLAUSE:
            clauses.append("")
        clauses[-1] += piece
    return [clause.rstrip(" ,;:，；：–—.。") for clause in clauses] if len(clauses) > 1 else []


def refers_back(claim: str) -> bool:
    return not REFERRING.isdisjoint(terms(claim)[:1])


def under_section(claim: str, section: Section | None) -> str:
    """What the sentence claims by standing in the section, if its template says so."""
    if section is None or not section.claim:
        return claim
    opens_plainly = not FUNCTION_WORDS.isdisjoint(terms(claim)[:1])
    return f"{section.claim} {claim[0].lower() + claim[1:] if opens_plainly else claim}"


def _is_label(text: str) -> bool:
    empty = count_words(claim_of(text)) <= LONGEST_LABEL or _OF_ITSELF.search(text)
    return bool(empty and _LABEL.fullmatch(text))
