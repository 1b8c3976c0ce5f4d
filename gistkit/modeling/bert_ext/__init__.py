"""BertExtScorer, which picks the key sentences of a text."""
