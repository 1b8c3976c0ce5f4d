# The bundled starter headline: a narrow SeqCopySummarizer that only deletes. A quarter of an hour on a core.
#   gistkit train headline data.folder=DATA
# The pretrained embeddings, the long spans, the second layer, the keep head and the guards are ours, not the papers'.
model:
  type: seq_copy
  config:
    vocab_size: 20000
    target_vocab_size: 600
    embedding_size: 96
    embeddings_from: sentence-transformers/all-MiniLM-L6-v2
    embeddings_revision: 1110a243fdf4706b3f48f1d95db1a4f5529b4d41
    tie_word_embeddings: true
    shape_size: 16
    encoder_size: 96
    encoder_layers: 2
    hidden_size: 96
    attention_size: 32
    pointer_size: 64
    max_span_length: 32
    read_copied: true
    end_reads_start: true
    keep_head: true
    dropout: 0.0
    word_dropout: 0.02
    initial_generation:
      num_beams: 4
      max_length: 48
      generated_words: []
      no_repeat_ngram_size: 0  # it repeats only what its source does
      length_penalty: 0.0
      keep_reward: 10.0
      keep_threshold: 0.4
      cut_penalty: 1.0
      min_source_share: 0.25
      max_source_share: 0.9
  processor:
    languages: [en]
    max_target_length: 22
    guarded: true
data:
  folder: null
  train: [cnndm_sentences/train.jsonl.xz]
  validation: [cnndm_sentences/validation.jsonl.xz]
  name: CNN/DailyMail highlights, each matched by a program with its nearest sentence
  licence: Apache-2.0, by the card of abisee/cnn_dailymail
starter: true
training:
  num_train_epochs: 1
  per_device_train_batch_size: 64
  per_device_eval_batch_size: 64
  train_sampling_strategy: group_by_length
  learning_rate: 5.0e-3
  warmup_steps: 50
  max_grad_norm: 1.0
  eval_strategy: "no"
  save_steps: 400
