"""From a record's text to its blocks, and from those to the sentences that every later stage reads."""
