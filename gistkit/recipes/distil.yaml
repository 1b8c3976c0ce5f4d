# Teaches the default model from documents alone. A chat model writes their summaries first.
#   gistkit train distil data.train=FILE
# For another teacher, add teacher.model=ID or teacher.endpoint=URL.
teacher: {}
model:
  path: guided-bart
  config: {guidance_dropout: 0.7}  # most summaries will be written without guidance
  generation: {min_length: 0, length_penalty: 1.0, early_stopping: false}
data:
  hold_out: 0.1
  validation_limit: 32
lora: {r: 16, lora_alpha: 32, target_modules: all-linear}
compare: 16
training:
  num_train_epochs: 3
  per_device_train_batch_size: 2
  gradient_accumulation_steps: 2
  per_device_eval_batch_size: 4
  gradient_checkpointing: true
  train_sampling_strategy: group_by_length
  learning_rate: 3.0e-4
  warmup_steps: 0.05
  logging_steps: 10
  bf16: true
