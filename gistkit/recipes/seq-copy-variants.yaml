# A narrow model and a short run, from which scripts/experiments/compare_seq_copy.py makes the four variants.
#   python scripts/data/derive_cnndm_sentences.py DATA
#   gistkit train seq-copy-variants data.folder=DATA
# The architecture is the papers'. The sizes and the training are ours, to fit a few minutes on a core.
model:
  type: seq_copy
  config:
    vocab_size: 8000
    target_vocab_size: 4000
    embedding_size: 64
    tie_word_embeddings: true
    encoder_size: 48
    hidden_size: 96
    attention_size: 48
    pointer_size: 48
    dropout: 0.0
    initial_generation: {num_beams: 4, min_length: 10, max_length: 24, no_repeat_ngram_size: 3}
  processor:
    languages: [en]
    max_source_length: 64
    max_target_length: 20
data:
  folder: null
  train: [cnndm_sentences/train.jsonl.xz]
  train_limit: 22400
  name: CNN/DailyMail highlights, each matched by a program with its nearest sentence
  licence: Apache-2.0, by the card of abisee/cnn_dailymail
training:
  max_steps: 700
  per_device_train_batch_size: 32
  train_sampling_strategy: group_by_length
  learning_rate: 8.0e-3
  warmup_steps: 30
  max_grad_norm: 5.0
  save_strategy: "no"
