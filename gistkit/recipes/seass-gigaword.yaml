# SEASS (Zhou et al., 2017), the selective gate without copying, on your own copy of Gigaword.
#   gistkit train seass-gigaword data.folder=GIGAWORD
# GIGAWORD holds train.jsonl and validation.jsonl, with the columns document and summary.
# Ours: one vocabulary for both sides and its size, the rhythm of evaluation, the patience and the epochs.
model:
  type: seq_copy
  config:
    vocab_size: 120000
    target_vocab_size: 69000
    min_frequency: 5
    embedding_size: 300
    encoder_size: 256
    hidden_size: 512
    selective_gate: true
    max_span_length: 0
    dropout: 0.5
    initial_generation: {num_beams: 12, max_length: 32}
  processor:
    languages: [en]
data:
  folder: null
  train: [train.jsonl]
  validation: [validation.jsonl]
  validation_limit: 2000
  name: English Gigaword
training:
  num_train_epochs: 10
  per_device_train_batch_size: 64
  per_device_eval_batch_size: 32
  learning_rate: 1.0e-3
  lr_scheduler_type: reduce_lr_on_plateau
  lr_scheduler_kwargs: {mode: max, factor: 0.5, patience: 12}
  max_grad_norm: 5.0
  eval_steps: 2000
  metric_for_best_model: rouge2
