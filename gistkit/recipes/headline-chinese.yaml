# Chinese headlines from a lead, a character a token. Narrow, for the 10,653 rows of dtels_headlines.
#   gistkit train headline-chinese data.folder=DATA
# That set is for non-commercial use, and so is a model trained on it. For LCSTS or your own data, set
# data.train and data.validation, and take the sizes of seq-copy-gigaword.
model:
  type: seq_copy
  config:
    vocab_size: 5000
    target_vocab_size: 1500
    min_frequency: 2
    embedding_size: 64
    tie_word_embeddings: true
    shape_size: 16
    encoder_size: 64
    hidden_size: 96
    attention_size: 32
    pointer_size: 64
    max_span_length: 12
    read_copied: true
    end_reads_start: true
    dropout: 0.1
    word_dropout: 0.03
    initial_generation: {num_beams: 4, min_length: 18, max_length: 32, no_repeat_ngram_size: 3}
  processor:
    languages: [zh]
    max_source_length: 112
    max_target_length: 34
    reads_lead: true
data:
  folder: null
  train: [dtels_headlines/train.jsonl.xz]
  validation: [dtels_headlines/validation.jsonl.xz]
  validation_limit: 200
  name: DTELS leads and headlines (Zhang et al., 2025)
  licence: CC BY-NC-SA
training:
  num_train_epochs: 2
  per_device_train_batch_size: 32
  per_device_eval_batch_size: 32
  learning_rate: 8.0e-3
  warmup_steps: 30
  eval_strategy: "no"
