# The baseline AttSum (Cao et al., 2016): convolved sentences, pooled by sigmoid(v_s M v_q), chosen greedily.
#   gistkit train attsum data.folder=DATA
# The base gives only its word embeddings, which stay frozen. Sizes and the optimizer's settings are ours.
model:
  type: hier_gru
  base: google-bert/bert-base-chinese
  config:
    variant: attsum
    gru_size: 25  # 50 filters
    margin: 0.5
    neural_weight: 1.0
    tfidf_weight: 0.0
    length_weight: 0.0
    recency_weight: 0.0
    mmr_lambda: 1.0  # by score alone, less near-duplicates
data:
  folder: null
  train: [train.jsonl]
  hold_out: 0.1
training:
  num_train_epochs: 10
  per_device_train_batch_size: 4
  per_device_eval_batch_size: 4
  learning_rate: 1.0e-3
  metric_for_best_model: rouge2_recall
