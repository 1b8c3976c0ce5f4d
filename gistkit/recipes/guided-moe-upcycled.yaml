# The paper's architecture grown from bart-base, in a run short enough for a CPU. The settings are ours.
#   gistkit train guided-moe-upcycled data.folder=DATA
# Steering is off, so that guidance can act only through the trained attention.
model:
  type: guided_moe
  base: facebook/bart-base
  config:
    guidance_attention: true
    guidance_init_scale: 0.5  # from 0, the attention is slow to find any use
    guidance_strength: 0.0
    guidance_dropout: 0.2
    num_experts: 4
    balance_weight: 0.1  # at 0.01, a short run leaves some layers lopsided
    attention_dropout: 0.0  # these three slow a CPU, and no row is seen twice
    activation_dropout: 0.0
    expert_dropout: 0.0
  processor: {max_source_length: 384, max_target_length: 96}
  generation: {num_beams: 4, min_length: 40, max_length: 100, no_repeat_ngram_size: 3}
data:
  folder: null
  train: [cnndm/train.jsonl.xz]
  validation: [cnndm/validation.jsonl.xz]
  validation_limit: 32
  extractor: lead  # A long article keeps its beginning.
  guidance: oracle
  validation_guidance: key-sentences
  name: CNN/DailyMail
freeze: ['^encoder\.(?!guidance_layers)']
rates:
  - {match: guidance_attn, learning_rate: 1.0e-4}
training:
  max_steps: 300
  per_device_train_batch_size: 2
  per_device_eval_batch_size: 8
  learning_rate: 5.0e-5
  warmup_steps: 20
  label_smoothing_factor: 0.1
  logging_steps: 20
  eval_steps: 150
  bf16: true
