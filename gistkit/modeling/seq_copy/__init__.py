"""SeqCopySummarizer, which shortens a sentence by copying spans of it."""
