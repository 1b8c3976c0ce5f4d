# The bundled starter query-scorer: HierGRU on a small multilingual encoder, and a reranker. Both stay frozen.
#   python scripts/data/derive_cnndm.py DATA
#   python scripts/data/derive_queries.py DATA MIX --share 0.4 --documents 28 --articles 200
#   gistkit train query-scorer data.folder=MIX
#   python scripts/experiments/fit_aspects.py DATA STARTER --vectors CACHE
# The last step adds the aspects to the starter that training wrote, and changes none of its other weights. It learns
# from the AMI Meeting Corpus (Carletta et al., 2005; CC BY 4.0) and from model-written examples.
# The features, the direct head and the listwise loss are ours, not the paper's.
# The weights of a score's parts were chosen on validation records, as by scripts/experiments/fit_query_weights.py,
# and those of answers on validation questions, as by measure_questions.py. No question of XQuAD is trained on.
model:
  type: hier_gru
  base: sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2
  revision: e8f8c211226b894fcb81acc59f3b34ba3efd5f42
  config:
    gru_size: 64
    gru_layers: 1
    context_size: 64
    dropout: 0.2
    num_features: 48
    dense_retrieval: true
    term_dropout: 0.15
    reranker: cross-encoder/mmarco-mMiniLMv2-L12-H384-v1
    reranker_revision: 1427fd652930e4ba29e8149678df786c240d8825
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
    query_weight: 0.0
    answer_weight: 2.0
    recency_weight: 0.02
    mmr_lambda: 0.8
    redundancy: covered
    coverage_weight: 0.55
  processor:
    max_sentence_tokens: 96
data:
  folder: null
  train: [train.jsonl]
  name: QMSum, SQuALITY, VCSUM, and queries that a program derived from CNN/DailyMail
  licence: "QMSum and VCSUM: MIT. SQuALITY: Project Gutenberg licence (stories), CC BY (summaries). CNN/DailyMail: the news belongs to its publishers."
starter: true
training:
  max_steps: 480
  per_device_train_batch_size: 4
  learning_rate: 2.5e-3
  warmup_steps: 30
  weight_decay: 0.05
  save_strategy: "no"
