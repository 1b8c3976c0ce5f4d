"""Learning from a teacher, the table that ends a run, and bases that are not gistkit's own."""

import json
import logging
from functools import partial

import pytest
import torch
from tiny import tiny_model
from tiny.bases import RECORDS, base_folder
from tiny.judges import Doubting
from tiny.writers import chat_server, completion, save_tiny_chat, save_tiny_t5

import gistkit
from gistkit.publishing.staging import stage
from gistkit.training import train
from gistkit.training.timing import about
from gistkit.training.trainer import RecipeTrainer

CHATS = [
    {"id": str(n), "document": f"Ann: The boat is late. I will wait.\nBo: It leaves at {n}. Take the bus."}
    for n in range(1, 7)
]
SOUND, FAULTY = "Ann says that the boat is late.", "Bo sells wolves."


@pytest.fixture
def small(write_rows, tmp_path, saved):
    def overrides(rows, model=None):
        return [
            f"data.train={write_rows('rows.jsonl', rows)}",
            f"model.path={model or saved('guided_moe')}",
            f"training.output_dir={tmp_path / 'out'}",
            "training.max_steps=2",
            "training.use_cpu=true",
            "training.warmup_steps=0",
            "model.generation.max_length=8",
            "compare=null",
        ]

    return overrides


@pytest.fixture
def trainers(monkeypatch):
    """Each trainer that ran, with its rows."""
    seen, run = [], RecipeTrainer.train
    monkeypatch.setattr(RecipeTrainer, "train", lambda self, **o: seen.append(self) or run(self, **o))
    return seen


@pytest.fixture(autouse=True)
def doubts_wolves(monkeypatch):
    monkeypatch.setattr("gistkit.grounding.loading.load_default", lambda device: Doubting("wolves"))


def labels(trainer, rows):
    return {trainer.processing_class.decode_prediction(row["labels"]) for row in rows}


def test_the_student_learns_what_the_check_let_stand_with_its_sources_as_guidance(small, trainers):
    with chat_server(lambda prompt: completion(f"{SOUND} {FAULTY}")) as (url, seen):
        rows = [row | {"summary": "A secret reference."} for row in CHATS]
        folder = train("distil", [*small(rows), f"teacher.endpoint={url}", "teacher.model=big/teacher"])
    [trainer] = trainers
    assert labels(trainer, trainer.train_dataset) == {SOUND}
    row, processor = trainer.train_dataset[0], trainer.processing_class
    guided = [token for token, mark in zip(row["input_ids"], row["steering_mask"], strict=True) if mark]
    assert processor.decode_prediction(guided) == "Ann: The boat is late."
    assert labels(trainer, trainer.eval_dataset) == {"A secret reference."}
    assert not any(trainer.eval_dataset[0]["steering_mask"])
    assert not any("secret" in request["prompt"] for request in seen)
    card = (folder / "README.md").read_text()
    assert "summaries are model-labelled**: big/teacher wrote them" in card
    assert url not in card + (folder / "run.json").read_text()


def test_the_teachers_work_resumes_and_outlasts_a_new_start(small):
    rows = [{"document": CHATS[0]["document"].replace("1.", f"{n}.")} for n in range(1, 13)]
    overrides = [*small(rows), "teacher.model=m", "data.hold_out=null"]
    failing = chat_server(lambda prompt: (401, {}) if "at 12." in prompt else completion(SOUND))
    with failing as (url, _), pytest.raises(OSError, match=r"401|key"):
        train("distil", [*overrides, f"teacher.endpoint={url}"])
    # Another server, since requests of the failed batch may still be on their way to the first.
    with chat_server(lambda prompt: completion(SOUND)) as (url, seen):
        overrides.append(f"teacher.endpoint={url}")
        train("distil", overrides)
        assert len(seen) == 4
        train("distil", [*overrides, "overwrite=true", "training.learning_rate=1e-3"])
        assert len(seen) == 4


def test_the_teacher_follows_a_template_and_an_instruction(small, trainers):
    def answer(prompt):
        return completion(SOUND if "how things stand" in prompt else "NOT STATED")

    with chat_server(answer) as (url, seen):
        asked = ["teacher.template=status", "teacher.instruction=times: all of them", "teacher.model=m"]
        folder = train("distil", [*small(CHATS), f"teacher.endpoint={url}", *asked])
    assert labels(trainers[0], trainers[0].train_dataset) == {f"Outcome: {SOUND}"}
    assert all("times: all of them" in request["prompt"] for request in seen)
    assert "against that model's summaries too" in (folder / "README.md").read_text()


def test_a_teacher_that_writes_nothing_sound_is_refused(small):
    with (
        chat_server(lambda prompt: completion(FAULTY)) as (url, _),
        pytest.raises(ValueError, match="no summary"),
    ):
        train("distil", [*small(CHATS), f"teacher.endpoint={url}", "teacher.model=m"])


def test_a_wrong_key_of_the_teacher_is_named():
    with pytest.raises(ValueError, match=r"did you mean teacher\.model"):
        train("distil", ["data.train=rows.jsonl", "teacher.modle=m"])


def test_a_run_says_its_time_and_ends_with_a_table(small, monkeypatch, caplog):
    caplog.set_level(logging.INFO, "gistkit")
    with chat_server(lambda prompt: completion(f"{SOUND} {FAULTY}")) as (url, _):
        monkeypatch.setenv("GISTKIT_ENDPOINT", url)
        monkeypatch.setenv("GISTKIT_MODEL", "m")
        rows = [row | {"summary": SOUND} for row in CHATS]
        changes = ["compare=3", "data.hold_out=0.67", "training.max_steps=5", "training.eval_steps=5"]
        folder = train("fine-tune", [*small(rows), *changes])
    comparison = json.loads((folder / "run.json").read_text())["comparison"]
    assert [*comparison] == ["rows", "default", "before", "after"]
    assert (comparison["rows"], comparison["default"]["rouge1"], comparison["default"]["supported"]) == (
        3,
        100,
        50,
    )
    assert comparison["after"]["rouge1"] < 100
    table = caplog.messages[-1]
    assert table.splitlines()[-3].split()[:5] == ["default", "100.0", "100.0", "100.0", "50%"]
    assert table.count("\nreference ") == 3
    assert "Training will take " in caplog.text


@pytest.mark.parametrize(
    ("seconds", "said"), [(20, "under a minute"), (700, "about 12 minutes"), (11000, "about 3 hours")]
)
def test_times_are_rounded(seconds, said):
    assert about(seconds) == said


def test_a_trained_model_reads_a_chat_as_it_did_in_training(monkeypatch):
    model, processor = tiny_model("guided_moe")
    learnt = processor.encode_record(CHATS[0])["input_ids"]
    read, encode = [], processor.encode_source
    monkeypatch.setattr(processor, "encode_source", lambda *a: read.append(encode(*a)) or read[-1])
    gistkit.pipeline(model=model, processor=processor)(CHATS[0]["document"], max_new_tokens=6)
    assert [row["input_ids"] for row in read] == [learnt]


def test_guidance_dropout_hides_steering_in_training_only():
    model, processor = tiny_model(
        "guided_moe", guidance_attention=False, guidance_strength=4.0, guidance_dropout=1.0
    )
    for module in model.modules():
        if isinstance(module, torch.nn.Dropout):
            module.p = 0.0
    text = {"text": CHATS[0]["document"], "text_target": SOUND, "return_tensors": "pt"}
    plain, guided = processor(**text), processor(**text, guidance="Take the bus.")
    assert not torch.equal(model.eval()(**plain).logits, model(**guided).logits)
    assert torch.equal(model.train()(**plain).logits, model(**guided).logits)


@pytest.mark.parametrize("save", [partial(save_tiny_t5, loudness=1.0), save_tiny_chat])
def test_another_model_learns_under_the_prompt_that_it_later_gets(
    save, small, trainers, tmp_path, monkeypatch
):
    rows = [row | {"summary": "The boat is late."} for row in CHATS[:2]]
    changes = ["training.max_steps=60", "training.save_steps=60", "data.hold_out=null"]
    changes += ["lora=null", "training.learning_rate=0.01", "training.gradient_checkpointing=false"]
    folder = train("fine-tune", [*small(rows, save(tmp_path / "flan-base")), *changes])
    summarize = gistkit.pipeline(model=folder.rename(tmp_path / "flan-trained"))
    method, row = summarize.router.usual_method(), trainers[0].train_dataset[0]
    record = gistkit.kinds.prepare(gistkit.records.parse_record(rows[0]["document"]))
    prompt = method.writer.prompt_ids(method.assignment(record), gistkit.request.Request())
    assert row["input_ids"][: len(prompt)] == prompt
    assert summarize(rows[0]["document"])[0]["summary_text"] == "The boat is late."
    (scratch := tmp_path / "scratch").mkdir()
    upload = stage(tmp_path / "flan-trained", "ana/trained", scratch)
    assert "from gistkit import pipeline" in upload.files["README.md"].read_text()
    assert not any(name.endswith(".py") for name in upload.files)


@pytest.mark.parametrize(("given", "saved_length"), [([], 256), (["model.generation.max_length=8"], 8)])
def test_another_model_is_taught_too_and_keeps_the_users_length(given, saved_length, small, tmp_path):
    overrides = [one for one in small(CHATS, save_tiny_t5(tmp_path / "base")) if "max_length" not in one]
    with chat_server(lambda prompt: completion(SOUND)) as (url, _):
        folder = train("distil", [*overrides, *given, f"teacher.endpoint={url}", "data.hold_out=null"])
    assert json.loads((folder / "generation_config.json").read_text())["max_length"] == saved_length


@pytest.mark.parametrize("save", [save_tiny_t5, save_tiny_chat, lambda folder: base_folder("bart")])
def test_a_base_is_fine_tuned_with_lora(save, small, tmp_path):
    overrides = [one for one in small(RECORDS) if not one.startswith("model.path")]
    folder = train("fine-tune", [*overrides, f"model.base={save(tmp_path / 'base')}", "compare=1"])
    assert (folder / "adapter" / "adapter_model.safetensors").is_file()
    assert [*json.loads((folder / "run.json").read_text())["comparison"]] == [
        "rows",
        "default",
        "before",
        "after",
    ]
