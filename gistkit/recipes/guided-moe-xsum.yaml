# The guided summarizer with experts (Wei and Wang, 2024), on the whole of XSum. It needs a GPU.
#   gistkit train guided-moe-xsum
# The paper's: BERT-base, a new decoder, four experts without a balance loss, both dropouts, Adam, the two
# Noam schedules, oracle guidance in training, and five beams. The paper is silent on the rest, which is ours.
# If expert_load_min falls towards 0, add model.config.balance_weight=0.01.
model:
  type: guided_moe
  base: google-bert/bert-base-uncased
  revision: 86b5e0934494bd15c9632b12f734a8a67f723594
  config:
    guidance_attention: true
    decoder_layers: 6
    num_experts: 4
    balance_weight: 0.0
    dropout: 0.2
    expert_dropout: 0.5
  processor: {languages: [en]}
  generation: {num_beams: 5, min_length: 10, max_length: 64, no_repeat_ngram_size: 3}
data:
  train: [EdinburghNLP/xsum]
  validation: [EdinburghNLP/xsum]
  validation_limit: 500
  extractor: lead  # A long article keeps its beginning.
  guidance: oracle
  validation_guidance: key-sentences  # or a BertExt or MatchSum folder trained on XSum, as in the paper
  name: XSum
schedule: noam
rates:
  - {match: '^encoder\.', learning_rate: 2.0e-3, warmup_steps: 20000}
training:
  learning_rate: 0.1  # the decoder's
  warmup_steps: 10000
  adam_beta1: 0.9
  adam_beta2: 0.999
  label_smoothing_factor: 0.1
  max_steps: 100000
  per_device_train_batch_size: 16
  gradient_accumulation_steps: 2
  per_device_eval_batch_size: 16
  eval_steps: 2000
  bf16: true
