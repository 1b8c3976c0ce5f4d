# MatchSum at a size for a CPU: one layer of a small encoder, LoRA, and 400 articles.
#   gistkit train match-sum-small data.folder=DATA
model:
  type: match_sum
  base: sentence-transformers/all-MiniLM-L6-v2
  revision: 1110a243fdf4706b3f48f1d95db1a4f5529b4d41
  config:
    encoder_config: {num_hidden_layers: 1, hidden_dropout_prob: 0.0, attention_probs_dropout_prob: 0.0}
    pooling: mean
  processor: {languages: [en], window: 160}
data:
  folder: null
  train: [cnndm_uncased/train.jsonl.xz]
  validation: [cnndm_uncased/validation.jsonl.xz]
  train_limit: 400
  validation_limit: 20
  # The first stage, whose five best sentences make the candidates: an extractor, or null
  # for position and repeated words.
  guidance: key-sentences
  validation_guidance: key-sentences
  guidance_sentences: 5
  name: CNN/DailyMail (tokenized, in lower case)
  licence: Apache-2.0, by the card of abisee/cnn_dailymail
lora: {r: 16, lora_alpha: 32, target_modules: 'encoder\..*layer\.0\.output\.dense'}
starter: true
training:
  num_train_epochs: 1
  per_device_train_batch_size: 2
  per_device_eval_batch_size: 2
  learning_rate: 1.0e-3
  warmup_steps: 10
  eval_strategy: "no"  # the last weights are kept, and scored
