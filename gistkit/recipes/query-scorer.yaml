# The bundled starter query-scorer: HierGRU on the lower half of a small multilingual encoder, which stays frozen.
#   python scripts/data/derive_queries.py DATA MIX --share 0.4 --documents 28 --articles 200
#   gistkit train query-scorer data.folder=MIX
# The features, the direct head and the listwise loss are ours, not the paper's.
# The weights of a score's parts are what scripts/experiments/fit_query_weights.py finds on the validation records.
model:
  type: hier_gru
  base: sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2
  revision: e8f8c211226b894fcb81acc59f3b34ba3efd5f42
  config:
    encoder_config: {num_hidden_layers: 6}
    gru_size: 64
    gru_layers: 1
    context_size: 64
    dropout: 0.2
    num_features: 41
    direct_head: true
    content_dropout: 0.4
    frozen_encoder: true
    objective: listwise
    gain_power: 3.0
    training_sentences: 144
    training_window: 36
    neural_weight: 1.0
    tfidf_weight: 0.0
    length_weight: 0.0
    query_weight: 0.1
    recency_weight: 0.05
    mmr_lambda: 0.8
    redundancy: covered
  processor:
    max_sentence_tokens: 96
data:
  folder: null
  train: [train.jsonl]
  name: QMSum, SQuALITY, VCSUM, and queries that a program derived from CNN/DailyMail
  licence: "QMSum and VCSUM: MIT. SQuALITY: Project Gutenberg licence (stories), CC BY (summaries). CNN/DailyMail: the news belongs to its publishers."
starter: true
training:
  max_steps: 640
  per_device_train_batch_size: 4
  learning_rate: 2.5e-3
  warmup_steps: 30
  weight_decay: 0.05
  save_strategy: "no"
