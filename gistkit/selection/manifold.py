"""Manifold ranking over two graphs of sentences, within and across documents, whose edges are cosines.

A graph's matrix is X X', for sparse term vectors X. Only X is kept, so time and memory are linear.
"""

import numpy as np
from scipy import sparse

WITHIN, ACROSS = 0.4, 0.4  # The share of its rank that a node takes from each graph.
_STEPS = 50  # The error shrinks by WITHIN + ACROSS at each.


class SentenceGraph:
    """The sentences and, as the last node of both graphs, the query. No node has an edge to itself."""

    def __init__(self, matrix: sparse.csr_matrix, documents: np.ndarray, query: np.ndarray) -> None:
        self.matrix, self.to_query = matrix, matrix @ query
        # With a column for each term of each document, sentences of different documents share none.
        entries = matrix.tocoo()
        _, cells = np.unique(documents[entries.row] * matrix.shape[1] + entries.col, return_inverse=True)
        shape = (matrix.shape[0], cells.max(initial=0) + 1)
        self._local = sparse.csr_matrix((entries.data, (entries.row, cells)), shape=shape)
        self._own = np.bincount(entries.row, entries.data**2, matrix.shape[0])
        self._degrees = self._spread(np.ones((2, matrix.shape[0] + 1)))

    def rank(self) -> np.ndarray:
        """Each sentence's rank, once the query's has spread over the graphs."""
        scale = np.where(self._degrees > 1e-9, self._degrees, np.inf) ** -0.5
        ranks = np.zeros(len(self.to_query) + 1)
        for _ in range(_STEPS):
            ranks = np.array([WITHIN, ACROSS]) @ (scale * self._spread(scale * ranks))
            ranks[-1] += 1 - WITHIN - ACROSS
        return ranks[:-1]

    def shares_of(self, sentence: int) -> np.ndarray:
        """For each sentence, the share of its edges' weight that leads to this one."""
        edges = self.matrix @ self.matrix[sentence].toarray()[0]
        return edges / np.maximum(self._degrees[:, :-1].sum(0) - self.to_query, 1e-9)

    def _spread(self, values: np.ndarray) -> np.ndarray:
        """[2, nodes]: the first row times the graph within documents, the second times the one across."""
        inner, outer = values[:, :-1]
        within = self._local @ (self._local.T @ inner) - self._own * inner
        across = self.matrix @ (self.matrix.T @ outer) - self._local @ (self._local.T @ outer)
        sentences = np.stack([within, across]) + values[:, -1:] * self.to_query
        return np.column_stack([sentences, values[:, :-1] @ self.to_query])
