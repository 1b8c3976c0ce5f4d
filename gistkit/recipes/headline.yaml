# The bundled starter headline: a SeqCopySummarizer on a pretrained encoder, which only deletes.
#   python scripts/data/derive_headlines.py DATA
#   gistkit train headline data.folder=DATA
# The encoder, the budget, the order, the long spans, the keep head and the needs head are ours, not the papers'.
model:
  type: seq_copy
  base: cross-encoder/nli-deberta-v3-xsmall
  revision: a150876415327c80daeff35ca6f68f5ed8cf5c24
  config:
    encoder_config: {hidden_dropout_prob: 0.0, attention_probs_dropout_prob: 0.0}
    embedding_size: 8
    encoder_size: 96
    hidden_size: 96
    attention_size: 32
    pointer_size: 96
    max_span_length: 40
    in_order: true
    max_budget: 24
    read_copied: true
    end_reads_start: true
    keep_head: true
    keep_loss_weight: 3.0
    needs_size: 128
    needs_loss_weight: 0.7
    dropout: 0.0
    initial_generation:
      num_beams: 8
      max_length: 64
      min_words: 4
      no_repeat_ngram_size: 0  # it repeats only what its source does
      length_penalty: 0.0
      keep_reward: 9.0
      keep_threshold: 0.45
      need_penalty: 9.0
  processor:
    languages: [en]
data:
  folder: null
  train: [headlines/train.jsonl.xz]
  validation: [headlines/validation.jsonl.xz]
  columns: {needs: needs}
  name: Google's sentence compression pairs (Filippova and Altun, 2013) and CNN/DailyMail sentences, mended and pruned with a parser
  licence: the makers of the compression pairs state no licence; CNN/DailyMail is Apache-2.0, by the card of abisee/cnn_dailymail
# Of the encoder, only these low-rank changes are bundled.
lora: {r: 24, lora_alpha: 48, target_modules: 'encoder\..*\.(query|key|value|dense)(_proj)?'}
rates:
  - {match: '^encoder\.', learning_rate: 1.0e-3}
starter: true
training:
  num_train_epochs: 1
  per_device_train_batch_size: 16
  per_device_eval_batch_size: 32
  train_sampling_strategy: group_by_length
  learning_rate: 2.0e-3
  warmup_steps: 80
  weight_decay: 0.01
  max_grad_norm: 1.0
  eval_strategy: "no"
  save_steps: 200
