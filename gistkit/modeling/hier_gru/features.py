"""What can be counted about each sentence of a record: the query scorer's surface features and labels."""

import unicodedata
from collections import Counter
from functools import lru_cache
from itertools import pairwise

import numpy as np
import regex

from gistkit.modeling.budgets import FEWEST_WORDS
from gistkit.records import Record
from gistkit.tokenization.lexicon import FUNCTION_WORDS
from gistkit.tokenization.tfidf import TermMatrix, keywords, stem
from gistkit.tokenization.words import HAN, count_words, terms

#: The columns of `SentenceTable.surface`.
SURFACE = ("query", "tfidf", "length", "age")
#: The number of features in each feature set. Trained weights depend on a set, so none may change.
FEATURE_SETS = {1: 41, 2: 48}
#: The features that are 1 in a document's first sentence, and the TF-IDF cosine to the query.
OPENING, SIMILARITY = 8, 21
#: The features that are zero when the text holds no word of the query.
TERM_FEATURES = (*range(21, 37), 38, 39, *range(45, 48))

_HAN_PER_WORD = 1.7
_QUERY_TERMS = 24
_CENTROID_TERMS = 12
_MARKS = [regex.compile(p) for p in (r"[?？]\W*$", r"[\p{Sentence_Terminal}]\W*$", r"[\"“”「]|``", r"\d")]
_SPEAKER = regex.compile(r"([^\n:：.!?]{1,40})[:：]")
_SUFFIX = regex.compile(r"(?<=^[a-z]{3,})(?:ie[sd]|ings?|e[sd]|(?<![su])s|[ey])$")


class SentenceTable:
    """A record's sentences as counts. All that does not depend on the query is computed once."""

    def __init__(self, record: Record, feature_set: int = 1) -> None:
        self.feature_set = feature_set
        self._stem = _rough_stem if feature_set == 1 else stem
        self.texts = [sentence.text for sentence in record.sentences]
        self.documents = np.array([sentence.document for sentence in record.sentences])
        words = [_terms(text) for text in self.texts]
        self.stems = [[self._stem(word) for word in sentence] for sentence in words]
        self.word_counts = np.array([count_words(text) for text in self.texts])
        han = np.array([len(HAN.findall(text)) for text in self.texts])
        self.sizes = np.maximum(self.word_counts - han + han / _HAN_PER_WORD, 1)
        self.matrix = TermMatrix([keywords(sentence, self._stem) for sentence in words])
        self.all_words = TermMatrix(self.stems)
        self.dates = [document.date for document in record.documents]

        # A cell is one term in one document. `_cell` gives the cell of each entry of the matrix.
        matrix = self.matrix
        cells, self._cell = np.unique(
            self.documents[matrix.rows] * matrix.width + matrix.columns, return_inverse=True
        )
        self._cell_document, self._cell_term = np.divmod(cells, matrix.width)
        self._document_frequency = np.bincount(self._cell_term, minlength=matrix.width)
        self._static = self._static_features()

        # A line is a paragraph, or a speaker's turn. `_lines` gives each sentence's line.
        opens = [True] + [
            one.document != last.document or "\n" in record.documents[one.document].text[last.end : one.start]
            for last, one in pairwise(record.sentences)
        ]
        self._lines = np.cumsum(opens) - 1
        labels = (_SPEAKER.match(text) for text, first in zip(self.texts, opens, strict=True) if first)
        self._speakers = TermMatrix([_terms(label[1]) if label else [] for label in labels])

    def term_ids(self) -> list[list[int]]:
        """Each sentence's distinct keywords, numbered from 1, or all its words if it has no keyword."""
        own, spare = _split_rows(self.matrix, 1), _split_rows(self.all_words, 1 + self.matrix.width)
        return [first or second for first, second in zip(own, spare, strict=True)]

    def word_ids(self) -> list[list[int]]:
        """Each sentence's stems, numbered from 1, with its function words and its repeats."""
        return [[self.all_words.vocabulary[word] + 1 for word in sentence] for sentence in self.stems]

    def surface(self, query: str | None, newest_first: bool = False) -> np.ndarray:
        """[sentences, SURFACE], each from 0 to 1. `age` is 0 in the newest document and 1 in the oldest."""
        matrix, mean = self.matrix, self.sizes.mean()
        tf = np.bincount(self._cell, matrix.counts) / self._by_document(matrix.lengths)[self._cell_document]
        idf = np.log(1 + len(self.dates) / (1 + self._document_frequency))
        tfidf = matrix.sum_rows(matrix.counts * tf[self._cell] * idf[matrix.columns]) / self.sizes
        length = np.minimum(self.sizes, mean) / np.maximum(self.sizes, mean)
        similarity = matrix.cosine(self._query_vector(query))
        columns = [_of_best(similarity), _of_best(tfidf), length, self._ages(newest_first)[self.documents]]
        return np.stack(columns, axis=1).astype(np.float32)

    def fragments(self, query: str | None) -> np.ndarray:
        """Which sentences say too little to stand in a summary. A query's best match may be shorter."""
        short = (self.sizes < FEWEST_WORDS) | (self.matrix.lengths < 2)
        if query:
            similarity = self.matrix.cosine(self._query_vector(query))
            asked = self.matrix.vector(self._keywords(query)) > 0
            adds = self.matrix.sum_rows(~asked[self.matrix.columns]) > 0
            short &= ~((_of_best(similarity) == 1) & adds & (self.sizes >= 3))
        return short

    def features(self, query: str | None) -> np.ndarray:
        """[sentences, features], each of about unit scale."""
        matrix, vector = self.matrix, self._query_vector(query)
        similarity = matrix.cosine(vector)
        share = vector / (vector.sum() or 1)
        held = matrix.sum_rows(share[matrix.columns])
        asked = self._keywords(query or "")
        known = np.mean([word in matrix.vocabulary for word in asked]) if asked else 0
        columns = [similarity, _of_best(similarity), held, _of_best(held), _standard(held / (self.sizes + 4))]
        columns += [_of_best(_smooth(similarity, width)) for width in (2, 8, 32)]

        # How much of the query the passage around a sentence holds, and the terms of the best passages.
        passages = self._passage_matches(share)
        weights = np.bincount(self._cell, matrix.weights)
        norms = np.sqrt(np.bincount(self._cell_document, weights**2, len(self.dates)))
        products = np.bincount(self._cell_document, weights * share[self._cell_term], len(self.dates))
        document = _of_best(products / np.maximum(norms, 1e-9))[self.documents]
        columns += [*passages, document]
        for focus in (_of_best(similarity) ** 2, passages[1] ** 6):
            feedback = matrix.centroid(focus)
            columns += [_standard(matrix.cosine(feedback)), self._per_word(np.sqrt(feedback))]
        wholes = (bool(query), similarity.max(), known, np.log1p(len(asked)) / 3)
        columns += [np.full(len(similarity), float(value)) for value in wholes]
        if self.feature_set > 1:
            columns += self._line_features(query or "", share)
        return np.concatenate([self._static, np.stack(columns, axis=1)], axis=1).astype(np.float32)

    def overlaps(self, references: tuple[str, ...]) -> tuple[np.ndarray, np.ndarray]:
        """Each sentence's ROUGE-2 recall, and what it adds to a summary's ROUGE for each word it takes."""
        words, recall, matches = self.all_words, np.zeros(len(self.texts)), np.zeros(len(self.texts))
        rate = words.sum_columns(words.counts) / max(1, words.counts.sum())
        content = np.array([word not in FUNCTION_WORDS for word in words.vocabulary] or [False])
        for reference in references:
            wanted = [self._stem(word) for word in _terms(reference)]
            counts, pairs = words.count(wanted), Counter(pairwise(wanted))
            # A word that the rest of a summary is likely to hold as well is worth less.
            worth = np.minimum(1, counts / (1 + rate * len(wanted))) * (1 + 0.5 * content)
            shared = np.array([len(pairs.keys() & pairwise(sentence)) for sentence in self.stems])
            matches += words.sum_rows(np.minimum(words.counts, counts[words.columns]) * worth[words.columns])
            matches += 0.7 * shared
            recall += shared / max(1, pairs.total()) / len(references)
        return recall, _of_best(matches / (self.word_counts * (1 + 5 / self.sizes) + 1e-9))

    def _static_features(self) -> np.ndarray:
        matrix, count = self.matrix, len(self.texts)
        starts = np.searchsorted(self.documents, self.documents)
        position, extent = np.arange(count) - starts, self._by_document(np.ones(count))[self.documents]
        first_mention = np.zeros(len(matrix.rows))
        first_mention[np.unique(self._cell, return_index=True)[1]] = 1
        in_document = np.bincount(self._cell, matrix.weights)[self._cell]
        spread = (self._document_frequency - 1) / max(1, len(self.dates) - 1)
        centroid = matrix.centroid()
        columns = [
            np.log(self.sizes / 16),
            _standard(np.log(self.sizes)),
            _standard(matrix.lengths / self.sizes),
            self.all_words.sum_rows(np.ones(len(self.all_words.rows)))
            / np.maximum(self.all_words.lengths, 1),
            *([mark.search(text) is not None for text in self.texts] for mark in _MARKS),
            1 / (1 + position),
            np.exp(-position / 8),
            position / extent,
            np.log(extent) / 5,
            np.full(count, np.log(len(self.dates)) / 2),
            _standard(matrix.cosine(centroid)),
            self._per_word(np.log(np.maximum(matrix.holders, 1))),
            self._per_word(spread),
            self._per_word(np.sqrt(matrix.centroid(1 / (1 + position) ** 2))),
            _standard(matrix.sum_rows(matrix.weights * (in_document - matrix.weights)) / np.sqrt(extent)),
            matrix.sum_rows(first_mention) / np.maximum(matrix.lengths, 1),
            _standard(matrix.sum_rows(first_mention * np.log(matrix.holders[matrix.columns])) / self.sizes),
            _standard(_smooth(self.sizes, 4)),
        ]
        return np.stack(columns, axis=1)

    def _line_features(self, query: str, share: np.ndarray) -> list[np.ndarray]:
        """A sentence's place in its line, and whether the query names the line's speaker or its words."""
        lines, speakers, matrix = self._lines, self._speakers, self.matrix
        place = np.arange(len(lines)) - np.searchsorted(lines, lines)
        size = np.log(np.bincount(lines, self.sizes)[lines])
        spoken = (speakers.lengths > 0).mean()
        named = speakers.sum_rows(speakers.count(_terms(query))[speakers.columns] > 0)
        named = ((named >= np.maximum(speakers.lengths, 1)) * spoken)[lines]
        held = np.bincount(lines, matrix.sum_rows(share[matrix.columns]))[lines]
        own = [1 / (1 + place), _standard(size), size / 5, np.full(len(lines), spoken)]
        return [*own, named, named.max() - named, _of_best(np.tanh(held))]

    def _keywords(self, text: str) -> list[str]:
        return keywords(_terms(text), self._stem)

    def _query_vector(self, query: str | None) -> np.ndarray:
        """The query's TF-IDF vector. The strongest terms of the centroid stand in for a missing query."""
        if query:
            return self.matrix.vector(self._keywords(query))
        centroid = self.matrix.centroid()
        centroid[np.argsort(-centroid, kind="stable")[_CENTROID_TERMS:]] = 0
        return centroid

    def _passage_matches(self, share: np.ndarray) -> list[np.ndarray]:
        matches = np.zeros((3, len(self.texts)))
        for term in np.argsort(-share, kind="stable")[: min(_QUERY_TERMS, np.count_nonzero(share))]:
            holds = self.matrix.sum_rows(self.matrix.columns == term)
            for row, width in enumerate((3, 12, 40)):
                matches[row] += share[term] * self.matrix.idf[term] * np.tanh(width * _smooth(holds, width))
        return [_of_best(row) for row in matches]

    def _per_word(self, values: np.ndarray) -> np.ndarray:
        return _standard(self.matrix.sum_rows(values[self.matrix.columns]) / (self.sizes + 4))

    def _by_document(self, values: np.ndarray) -> np.ndarray:
        return np.bincount(self.documents, values, len(self.dates))

    def _ages(self, newest_first: bool) -> np.ndarray:
        """From 0 to 1 by the rank of the date; an undated document among dated ones gets 0.5."""
        dates = sorted({date for date in self.dates if date}, reverse=True)
        if len(dates) > 1:
            ranks = {date: rank / (len(dates) - 1) for rank, date in enumerate(dates)}
            return np.array([ranks[date] if date else 0.5 for date in self.dates])
        return np.linspace(0, float(newest_first), len(self.dates))


def _terms(text: str) -> list[str]:
    return terms(unicodedata.normalize("NFKC", text))


@lru_cache(maxsize=1 << 16)
def _rough_stem(term: str) -> str:
    """The stem of the first feature set."""
    return _SUFFIX.sub("", term)[:7] if term.isascii() and term.isalpha() else term


def _split_rows(matrix: TermMatrix, offset: int) -> list[list[int]]:
    ids = (matrix.columns + offset).tolist()
    return [ids[a:b] for a, b in pairwise(np.searchsorted(matrix.rows, np.arange(matrix.height + 1)))]


def _of_best(values: np.ndarray) -> np.ndarray:
    return values / (values.max() or 1)


def _standard(values: np.ndarray) -> np.ndarray:
    return np.clip((values - values.mean()) / (values.std() + 1e-6), -5, 5) / 2


def _smooth(values: np.ndarray, width: int) -> np.ndarray:
    """A moving average whose weights fall by a factor of e every `width` sentences."""
    kernel = np.exp(-np.abs(np.arange(-3 * width, 3 * width + 1)) / width)
    return np.convolve(values, kernel / kernel.sum())[3 * width : 3 * width + len(values)]
