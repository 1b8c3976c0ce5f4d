# What the card of such a model says. The texts are Markdown.
about: It picks the sentences of one or many documents that answer a query, and avoids repeats.
query: true
limits:
  - A picked sentence can refer to one that was left out.
  - It picks sentences even when none answers the query. Only with a reranker does `answered` say so.
