# key-sentences with all six layers of its encoder, and more training. It needs a GPU.
#   gistkit train key-sentences-full data.folder=DATA
model:
  type: bert_ext
  base: sentence-transformers/all-MiniLM-L6-v2
  revision: 1110a243fdf4706b3f48f1d95db1a4f5529b4d41
  config:
    pooling: mean
    use_features: true
    sentence_size: 128
    sentence_heads: 4
    sentence_ffn_size: 512
  processor:
    languages: [en]
    window: 256
    label_temperature: 0.03
    block_trigrams: true
data:
  folder: null
  train: [cnndm_uncased/train.jsonl.xz]
  validation: [cnndm_uncased/validation.jsonl.xz]
  validation_limit: 1000
  name: CNN/DailyMail (20,000 articles, tokenized, in lower case)
  licence: Apache-2.0, by the card of abisee/cnn_dailymail
lora: {r: 32, lora_alpha: 32, target_modules: all-linear}
starter: true
training:
  num_train_epochs: 2
  per_device_train_batch_size: 32
  per_device_eval_batch_size: 64
  learning_rate: 1.0e-3
  warmup_steps: 60
  weight_decay: 0.01
  bf16: true
  metric_for_best_model: loss
