# MatchSum on a small encoder, adapted with LoRA. OUTPUT/starter is the model in under 3 MB.
#   gistkit train match-sum-small data.folder=DATA
model:
  type: match_sum
  base: sentence-transformers/all-MiniLM-L6-v2
  revision: 1110a243fdf4706b3f48f1d95db1a4f5529b4d41
  config: {pooling: mean}
  processor: {languages: [en], window: 256}
data:
  folder: null
  train: [cnndm_uncased/train.jsonl.xz]
  validation: [cnndm_uncased/validation.jsonl.xz]
  train_limit: 8000
  validation_limit: 300
  # The first stage, whose five best sentences make the candidates: an extractor such as key-sentences,
  # or null for position and repeated words.
  guidance: null
  validation_guidance: null
  guidance_sentences: 5
  name: CNN/DailyMail (tokenized, in lower case)
  licence: Apache-2.0, by the card of abisee/cnn_dailymail
lora: {r: 32, lora_alpha: 32, target_modules: all-linear}
starter: true
training:
  num_train_epochs: 1
  per_device_train_batch_size: 16
  per_device_eval_batch_size: 32
  learning_rate: 5.0e-4
  warmup_steps: 40
  bf16: true
