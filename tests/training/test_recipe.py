"""A slip in a recipe is named before any model loads."""

import pytest
from tiny.bases import RECORDS

from gistkit.training import run, train
from gistkit.training.recipe import load_recipe


@pytest.fixture(autouse=True)
def no_model(monkeypatch):
    monkeypatch.setattr(run, "make_model", lambda *_: pytest.fail("A model was loaded."))
    monkeypatch.setattr(
        "gistkit.modeling.loading.load", lambda *_, **__: pytest.fail("An extractor was loaded.")
    )


@pytest.mark.parametrize(
    ("overrides", "message"),
    [
        ("trainig.max_steps=1", "unknown key, trainig: did you mean training?"),
        ("training.learnig_rate=1", "did you mean training.learning_rate?"),
        ("data.colums.summary=a", "did you mean data.columns?"),
        ("data.columns.sumary=query", "sumary"),
        ("model.config.num_expert=2", "did you mean model.config.num_experts?"),
        ("model.processor.max_source_lenght=9", "did you mean model.processor.max_source_length?"),
        ("model.generation.num_beam=2", "did you mean model.generation.num_beams?"),
        ("lora.lora_alpa=2", "did you mean lora.lora_alpha?"),
        ("lora.r=0", "lora.r must be greater than 0"),
        ("model.type=guided", "model.type must be one of guided_moe"),
        ("model.path=elsewhere", "both model.path and model.base"),
        ("model.base=null model.path=missing", "model.path is missing, which is no folder"),
        ("training.max_steps=many", "training.max_steps must be a whole number, not 'many'"),
        (
            "training.per_device_train_batch_size=0",
            "training.per_device_train_batch_size must be greater than 0",
        ),
        (
            "training.gradient_accumulation_steps=0",
            "training.gradient_accumulation_steps must be greater than 0",
        ),
        ("model.config.dropout=high", "model.config.dropout must be a number"),
        ("training.eval_strategy=steps", "needs data.validation or data.hold_out"),
        ("data.hold_out=0.5 training.metric_for_best_model=bleu", "choose one of rougeLsum"),
        ("data.hold_out=10", "a share of the training rows"),
        ("schedule=noam", "needs warmup_steps above 0"),
        ("freeze=(", "freeze.0 must be a regular expression (missing )"),
        ("lora.train=[a,(]", "lora.train must be a regular expression"),
        ("data.train_limit=0", "data.train_limit must be greater than 0, not 0"),
        ("max_minutes=-1", "max_minutes must be greater than 0"),
        ("training.push_to_hub=true", "needs training.hub_model_id"),
        ("data.train=missing.jsonl", "missing.jsonl"),
        ("data.columns.summary=gist", "gist"),
        ("data.guidance=key-sentence", "Unknown extractor 'key-sentence'"),
        ("max_steps", "An override looks like"),
        ("rates.3.learning_rate=1", "rates"),
    ],
)
def test_a_slip_is_named(overrides, message, recipe):
    with pytest.raises((ValueError, OSError)) as refusal:
        train(recipe(), overrides.split())
    assert message in str(refusal.value)


@pytest.mark.parametrize("split", ["train", "validation"])
def test_a_missing_column_is_named_with_the_way_to_map_it(split, recipe, write_rows):
    rows = [{"document": record["document"], "gist": record["summary"]} for record in RECORDS]
    with pytest.raises(ValueError, match=r"data\.columns\.summary") as refusal:
        train(recipe(data={split: write_rows("other.jsonl", rows)}))
    assert "gist" in str(refusal.value)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("model: {type: bert_ext}\nmodel: {}", "'model' is given twice"),
        ("model: [", "not valid YAML"),
        ("", "is not a recipe"),
        ("model: {type: bert_ext}", "has no data"),
    ],
)
def test_a_broken_file_is_named(text, message, tmp_path):
    (tmp_path / "recipe.yaml").write_text(text)
    with pytest.raises(ValueError, match=message):
        load_recipe(tmp_path / "recipe.yaml")


def test_an_unknown_name_lists_the_recipes():
    with pytest.raises(FileNotFoundError, match="guided-moe-cnndm"):
        load_recipe("guided-cnndm")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_values_are_read_as_people_write_them(encoding, tmp_path):
    text = "model: {path: modèle}\r\ndata: {train: a.csv}\r\nrates: [{match: x, learning_rate: 2e-3}]\r\n"
    (tmp_path / "mine.yaml").write_bytes(text.encode(encoding))
    overrides = ["--training.max_steps=5", "rates.0.warmup_steps=1e3", "data.folder=2024", "data.subset=1.10"]
    plan = load_recipe(tmp_path / "mine.yaml", [*overrides, "training.output_dir=007"])
    assert (plan.model.path, plan.data.train) == ("modèle", ["a.csv"])
    assert (plan.rates[0].learning_rate, plan.rates[0].warmup_steps) == (0.002, 1000)
    assert (plan.data.folder, plan.data.subset) == ("2024", "1.10")
    assert plan.training == {"max_steps": 5, "output_dir": "007"}
