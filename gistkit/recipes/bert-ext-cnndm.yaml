# BertExt (Liu and Lapata, 2019) on BERT-base and the whole of CNN/DailyMail. It needs a GPU.
#   gistkit train bert-ext-cnndm
# The architecture and labels are the paper's, but later windows are read too. Take the schedule and the
# batch size as ours: this recipe has been run only at a tiny size.
model:
  type: bert_ext
  base: google-bert/bert-base-uncased
  revision: 86b5e0934494bd15c9632b12f734a8a67f723594
  processor: {languages: [en]}
data:
  train: [abisee/cnn_dailymail]
  validation: [abisee/cnn_dailymail]
  subset: 3.0.0
  validation_limit: 2000
  name: CNN/DailyMail
  licence: Apache-2.0, by the card of abisee/cnn_dailymail
schedule: noam
training:
  max_steps: 50000
  per_device_train_batch_size: 8
  gradient_accumulation_steps: 4
  learning_rate: 2.0e-3
  warmup_steps: 10000
  eval_steps: 1000
  bf16: true
