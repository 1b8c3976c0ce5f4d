"""Fine-tune any gistkit model with transformers' own trainer.

gistkit convert headline base
python examples/fine_tune.py base examples/headlines.jsonl tuned
"""

import sys

from datasets import Dataset
from transformers import AutoModel, AutoProcessor, Seq2SeqTrainer, Seq2SeqTrainingArguments

import gistkit

base, records, out = sys.argv[1:]
model, processor = AutoModel.from_pretrained(base), AutoProcessor.from_pretrained(base)
rows = Dataset.from_json(records)
data = rows.map(processor.encode_record, remove_columns=rows.column_names)

arguments = Seq2SeqTrainingArguments(out, num_train_epochs=3, learning_rate=1e-4, save_strategy="no")
trainer = Seq2SeqTrainer(
    model, arguments, data_collator=processor.collate, train_dataset=data, processing_class=processor
)
trainer.train()
trainer.save_model()  # weights, processor and code

print(gistkit.pipeline(model=out)(rows[0])[0]["summary_text"])
