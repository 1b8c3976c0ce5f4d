# What the card of such a model says. The texts are Markdown.
about: It picks the key sentences of a text.
limits:
  - A picked sentence can refer to one that was left out.
  - It does not read a query.
