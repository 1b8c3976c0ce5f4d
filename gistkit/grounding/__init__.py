"""Where a summary's sentences came from, and whether their sources bear them out."""
