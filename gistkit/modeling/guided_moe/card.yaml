# What the card of such a model says. The texts are Markdown.
about: It writes a summary, which guidance sentences or a query can steer, and cites the sources of each sentence.
limits:
  - A written summary can state what its text does not. `unsupported` lists the names and numbers that the cited
    sentences lack; it does not catch other errors.
  - Of a text longer than its window, it reads selected sentences. Without gistkit they are selected by TF-IDF,
    as are those that answer a query, so such summaries can differ from gistkit's.
