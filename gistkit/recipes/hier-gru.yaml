# HierGRUQueryScorer with the settings of Zeng et al. Their corpus is not public: bring records with
# "documents", "query" and "summary".
#   gistkit train hier-gru data.folder=DATA
# Ours, where the paper is silent: five positives a record, 256 sentences a record at a step, the recency weight.
model:
  type: hier_gru
  base: nghuyong/ernie-1.0-base-zh
  config:
    gru_size: 256
    gru_layers: 2
    context_size: 512
    dropout: 0.5
    objective: hinge
    margin: 0.5
    training_sentences: 256
    neural_weight: 0.5
    tfidf_weight: 0.25
    length_weight: 0.25
    recency_weight: 0.2
    mmr_lambda: 0.7
  processor:
    positives: 5
data:
  folder: null
  train: [train.jsonl]
  hold_out: 0.1
training:
  num_train_epochs: 20
  per_device_train_batch_size: 2
  gradient_accumulation_steps: 8  # a batch of 16
  per_device_eval_batch_size: 2
  learning_rate: 1.0e-5
  lr_scheduler_type: constant
  bf16: true
  metric_for_best_model: rouge2_recall
