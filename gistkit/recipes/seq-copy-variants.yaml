# A short run at the sizes of SEASS, from which scripts/compare_seq_copy.py makes the four variants.
#   gistkit train seq-copy-variants data.folder=DATA
# Ours, to fit minutes on a GPU: the vocabulary's size, the batch, the learning rate and its schedule.
model:
  type: seq_copy
  config:
    vocab_size: 20000
    initial_generation: {num_beams: 8, min_length: 8, max_length: 32, no_repeat_ngram_size: 3}
  processor:
    languages: [en]
    max_source_length: 64
    max_target_length: 24
data:
  folder: null
  train: [cnndm_sentences/train.jsonl.xz]
  train_limit: 100000
  name: CNN/DailyMail highlights, each matched by a program with its nearest sentence
training:
  max_steps: 1500
  per_device_train_batch_size: 256
  learning_rate: 2.0e-3
  warmup_steps: 50
  max_grad_norm: 5.0
  tf32: true
  save_strategy: "no"
