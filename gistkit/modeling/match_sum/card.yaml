# What the card of such a model says. The texts are Markdown.
about: It compares sets of sentences with the whole text, and picks the closest set.
limits:
  - A picked sentence can refer to one that was left out.
  - It can pick only among the candidate sets that it is offered.
