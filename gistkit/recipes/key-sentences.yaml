# The bundled starter key-sentences: BertExt on the lowest layer of a small encoder, adapted with LoRA.
#   python scripts/data/derive_cnndm.py DATA
#   gistkit train key-sentences data.folder=DATA
# Mean pooling, the features, the soft labels and the narrow head are ours, not the paper's.
model:
  type: bert_ext
  base: sentence-transformers/all-MiniLM-L6-v2
  revision: 1110a243fdf4706b3f48f1d95db1a4f5529b4d41
  config:
    encoder_config: {num_hidden_layers: 1, hidden_dropout_prob: 0.0, attention_probs_dropout_prob: 0.0}
    pooling: mean
    interval_segments: false
    use_features: true
    sentence_size: 128
    sentence_heads: 4
    sentence_ffn_size: 256
    initializer_range: 0.05
  processor:
    languages: [en]
    window: 128
    label_temperature: 0.03
    block_trigrams: true
data:
  folder: null
  train: [cnndm_uncased/train.jsonl.xz]
  validation: [cnndm_uncased/validation.jsonl.xz]
  train_limit: 7000
  validation_limit: 300
  name: CNN/DailyMail (tokenized, in lower case)
  licence: Apache-2.0, by the card of abisee/cnn_dailymail
# Only the layer's last Linear is adapted, so the backward pass costs next to nothing.
lora: {r: 16, lora_alpha: 32, target_modules: 'encoder\..*layer\.0\.output\.dense'}
starter: true
training:
  num_train_epochs: 1
  per_device_train_batch_size: 4
  per_device_eval_batch_size: 4
  learning_rate: 1.0e-3
  warmup_steps: 50
  weight_decay: 0.01
  eval_strategy: "no"  # the last weights are kept, and scored
  save_steps: 250
