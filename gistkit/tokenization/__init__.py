"""Text alone: sentences, words, languages and numerals. Nothing here needs torch."""
