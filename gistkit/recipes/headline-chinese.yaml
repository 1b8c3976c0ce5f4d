# Chinese headlines from a lead, a character a token. Narrow, for the 10,653 rows of dtels_headlines.
#   gistkit train headline-chinese data.folder=DATA
# That set is for non-commercial use, and so is a model trained on it. For LCSTS or your own data, set
# data.train and data.validation, and take the sizes of seq-copy-gigaword.
model:
  type: seq_copy
  config:
    vocab_size: 5000
    min_frequency: 2
    embedding_size: 128
    tie_word_embeddings: true
    shape_size: 16
    encoder_size: 128
    hidden_size: 256
    attention_size: 128
    pointer_size: 128
    max_span_length: 12
    read_copied: true
    end_reads_start: true
    dropout: 0.4
    embedding_dropout: 0.3
    word_dropout: 0.05
    initial_generation: {num_beams: 8, min_length: 12, max_length: 32, no_repeat_ngram_size: 3}
  processor:
    languages: [zh]
    max_source_length: 160
    max_target_length: 40
    reads_lead: true
data:
  folder: null
  train: [dtels_headlines/train.jsonl.xz]
  validation: [dtels_headlines/validation.jsonl.xz]
  name: DTELS leads and headlines (Zhang et al., 2025)
  licence: CC BY-NC-SA
training:
  num_train_epochs: 20
  per_device_train_batch_size: 128
  per_device_eval_batch_size: 128
  learning_rate: 3.0e-3
  warmup_steps: 50
  weight_decay: 0.05
  eval_steps: 280
  tf32: true
  metric_for_best_model: loss
