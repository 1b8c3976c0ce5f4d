"""What a downloader does, in a Python that has no gistkit. Reads its jobs from jobs.json."""

import contextlib
import importlib.util
import io
import json
from pathlib import Path

from huggingface_hub import constants
from transformers import AutoModel, AutoModelForSeq2SeqLM, AutoProcessor, pipeline

assert importlib.util.find_spec("gistkit") is None

answers = {}
for name, job in json.loads(Path("jobs.json").read_text()).items():
    answer = answers[name] = {}
    try:
        model = AutoModel.from_pretrained(name, trust_remote_code=True)
    except ValueError as error:
        answer["refusal"] = str(error)
        continue
    processor = AutoProcessor.from_pretrained(name, trust_remote_code=True)
    answer["modules"] = [type(part).__module__.partition(".")[0] for part in (model, processor)]
    if job.get("writes"):
        answer["writer"] = type(AutoModelForSeq2SeqLM.from_pretrained(name, trust_remote_code=True)).__name__
    if again := job.get("save_to"):
        for part in (model, processor):
            part.save_pretrained(again)
    summarize = pipeline("summarization", model=name, trust_remote_code=True)
    answer["results"] = [summarize(inputs, **options) for inputs, options in job["calls"]]
    with contextlib.redirect_stdout(io.StringIO()) as printed:
        exec(job.get("snippet", ""), {})
    answer["printed"] = printed.getvalue()
    if job.get("then_offline"):
        constants.HF_HUB_OFFLINE = True
        answer["offline"] = pipeline("summarization", model=name, trust_remote_code=True)(job["calls"][0][0])

Path("answers.json").write_text(json.dumps(answers))
