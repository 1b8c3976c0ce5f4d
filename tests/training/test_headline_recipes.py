import pytest
from tiny.bases import RECORDS, base_folder

import gistkit
from gistkit.training import train

CHINESE = [
    {"id": n, "document": "工程师发现裂缝，市政府关闭了老桥。渡船免费。", "summary": "市政府关闭老桥"}
    for n in range(4)
]
NARROW = [
    f"model.config.{name}_size=8" for name in ("embedding", "encoder", "hidden", "attention", "pointer")
]


@pytest.mark.parametrize(
    ("name", "span", "beams"),
    [
        ("headline", 40, 8),
        ("headline-chinese", 12, 4),
        ("seq-copy-gigaword", 5, 8),
        ("seass-gigaword", 0, 12),
        ("seq-copy-variants", 5, 4),
    ],
)
def test_a_recipe_trains_a_model_that_writes(name, span, beams, write_rows, tmp_path):
    records = CHINESE if "chinese" in name else RECORDS
    rows = write_rows("rows.jsonl", records)
    changes = [f"data.train={rows}", f"data.validation={rows}", f"training.output_dir={tmp_path / 'out'}"]
    changes += ["training.max_steps=2", "training.use_cpu=true", "model.config.min_frequency=1", *NARROW]
    if name == "headline":
        changes += [f"model.base={base_folder('bert')}", "model.revision=null"]
    if "gigaword" in name:
        changes += ["training.eval_steps=1"]  # so that the plateau's schedule sees a score
    summarize = gistkit.pipeline(model=train(name, changes), extractor="lead")
    assert (summarize.model.config.max_span_length, summarize.model.generation_config.num_beams) == (
        span,
        beams,
    )
    line = summarize(records[0]["document"], max_words=5)[0]["summary_text"]
    assert 1 <= len(line.split()) <= 5 and "<unk>" not in line
