# What the card of such a model says. The texts are Markdown.
about: It shortens a sentence to a headline, by copying spans and writing words between them.
sample_sentences: 1
limits:
  - Leaving words out can change the meaning of a sentence, as when a "not" or a speaker is lost.
  - Of a longer text, it shortens the lead or a key sentence. Without gistkit that sentence is selected by
    TF-IDF, so such headlines can differ from gistkit's.
