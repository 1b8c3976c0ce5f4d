"""HierGRUQueryScorer, which picks the sentences of many documents that answer a query."""
