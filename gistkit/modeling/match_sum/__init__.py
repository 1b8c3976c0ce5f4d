"""MatchSumRanker, which picks the set of sentences that is closest to the whole text."""
