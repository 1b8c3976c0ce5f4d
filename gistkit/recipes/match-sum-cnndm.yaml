# MatchSum (Zhong et al., 2020) on BERT-base and the whole of CNN/DailyMail. It needs a GPU.
#   gistkit train match-sum-cnndm
# The candidates and margins are the paper's, but later windows are read too. Take the schedule and the
# batch size as ours: this recipe has been run only at a tiny size.
model:
  type: match_sum
  base: google-bert/bert-base-uncased
  revision: 86b5e0934494bd15c9632b12f734a8a67f723594
  processor: {languages: [en]}
data:
  train: [abisee/cnn_dailymail]
  validation: [abisee/cnn_dailymail]
  subset: 3.0.0
  validation_limit: 2000
  guidance: key-sentences  # the first stage; or a folder from bert-ext-cnndm
  validation_guidance: key-sentences
  guidance_sentences: 5
  name: CNN/DailyMail
  licence: Apache-2.0, by the card of abisee/cnn_dailymail
schedule: noam
training:
  num_train_epochs: 5
  per_device_train_batch_size: 4
  gradient_accumulation_steps: 8
  learning_rate: 2.0e-3
  warmup_steps: 10000
  eval_steps: 1000
  bf16: true
