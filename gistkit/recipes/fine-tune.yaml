# Teaches the default model the style of your own summaries, with LoRA.
#   gistkit train fine-tune data.train=FILE
# For another sequence-to-sequence or chat model, add model.path=ID.
model:
  path: guided-bart
  generation: {min_length: 0, length_penalty: 1.0}  # your summaries, not the news, decide the length
data:
  hold_out: 0.1
  validation_limit: 100
lora: {r: 16, lora_alpha: 32, target_modules: all-linear}
compare: 16
training:
  num_train_epochs: 3
  per_device_train_batch_size: 2
  gradient_accumulation_steps: 4
  per_device_eval_batch_size: 4
  gradient_checkpointing: true
  learning_rate: 3.0e-4
  warmup_steps: 0.05
  logging_steps: 10
  bf16: true
