# The bundled starter headline: a narrow SeqCopySummarizer that only deletes. Minutes on a GPU.
#   gistkit train headline data.folder=DATA
# The pretrained embeddings, the long spans, the second layer and the guards are ours, not the papers'.
model:
  type: seq_copy
  config:
    vocab_size: 24000
    target_vocab_size: 4000
    embedding_size: 128
    embeddings_from: sentence-transformers/all-MiniLM-L6-v2
    embeddings_revision: 1110a243fdf4706b3f48f1d95db1a4f5529b4d41
    tie_word_embeddings: true
    shape_size: 16
    encoder_size: 192
    encoder_layers: 2
    hidden_size: 256
    attention_size: 128
    pointer_size: 256
    max_span_length: 32
    read_copied: true
    end_reads_start: true
    dropout: 0.2
    embedding_dropout: 0.15
    word_dropout: 0.05
    initial_generation: {num_beams: 4, max_length: 48, generated_words: []}
  processor:
    languages: [en]
    max_target_length: 32
    guarded: true
data:
  folder: null
  train: [cnndm_sentences/train.jsonl.xz]
  validation: [cnndm_sentences/validation.jsonl.xz]
  name: CNN/DailyMail highlights, each matched by a program with its nearest sentence
starter: true
training:
  num_train_epochs: 7
  per_device_train_batch_size: 512
  per_device_eval_batch_size: 256
  learning_rate: 3.0e-3
  warmup_steps: 100
  weight_decay: 0.05
  max_grad_norm: 1.0
  tf32: true
  dataloader_num_workers: 2
  metric_for_best_model: loss
