import json
import random
import shutil
from copy import deepcopy
from functools import cache

import pytest
import torch
from safetensors import safe_open
from safetensors.torch import load_file, save_file
from stored_models import STORED
from tiny import tiny_model
from tiny.bases import RECORDS
from tiny.hier_gru import STARTER_STYLE, tiny_answerer

import gistkit
from gistkit.modeling.hier_gru import index
from gistkit.pipelines.extractive import ExtractivePipeline
from gistkit_cli.app import app

TEXTS = [record["document"] for record in RECORDS]
SIZES = [6, 5, 5, 5]
original = cache(tiny_answerer)


class Command:
    """A newly loaded model, which counts the sentences of documents that it encodes."""

    def __init__(self, summarize=None):
        self.summarize = summarize or ExtractivePipeline(deepcopy(original()[0]), original()[1], device="cpu")
        encode, self.rows = self.summarize.model.encode_sentences, []
        self.summarize.model.encode_sentences = lambda ids, mask: (
            self.rows.append(len(ids)) or encode(ids, mask)
        )

    def ask(self, texts=TEXTS, query="the cost", **options):
        self.rows.clear()
        (result,) = self.summarize({"documents": texts}, query=query, scores=True, **options)
        self.encoded = sum(self.rows[1:])  # the first is the probe
        return pytest.approx([one["score"] for one in result["scores"]], abs=1e-4)


def fresh(texts=TEXTS, query="the cost"):
    model, processor = original()
    batch = processor({"documents": texts}, query, return_tensors="pt")
    return model.generate(**batch, return_dict_in_generate=True).scores[0].tolist()


def test_a_further_question_encodes_nothing_and_scores_as_a_first_would():
    command = Command()
    assert (command.ask(), command.encoded) == (fresh(), sum(SIZES))
    assert (command.ask(query="a storm"), command.encoded) == (fresh(query="a storm"), 0)


def test_only_changed_documents_are_encoded_by_the_next_command(tmp_path):
    Command().ask(index=tmp_path / "new" / "index")
    changed, command = [TEXTS[3], TEXTS[0].replace("4", "5"), TEXTS[1], TEXTS[3]], Command()
    assert (command.ask(changed, index=tmp_path / "new" / "index"), command.encoded) == (fresh(changed), 6)


@pytest.mark.parametrize("seed", range(3))
def test_any_history_of_questions_gives_fresh_scores(seed, tmp_path, monkeypatch):
    monkeypatch.setattr(index, "REMEMBERED_SENTENCES", 6)
    monkeypatch.setattr(index, "_SENTENCES_AT_ONCE", 7)
    rng, command = random.Random(seed), Command()
    for _ in range(5):
        texts = [rng.choice(TEXTS), *rng.choices([*TEXTS, "...", "Word"], k=rng.randint(0, 4))]
        assert command.ask(texts, index=rng.choice([None, tmp_path])) == fresh(texts)


def test_memory_forgets_the_documents_that_were_asked_about_longest_ago(monkeypatch):
    monkeypatch.setattr(index, "REMEMBERED_SENTENCES", 5)
    command, encoded = Command(), []
    for number in (1, 2, 1, 3, 1, 2):
        command.ask([TEXTS[number]])
        encoded.append(command.encoded)
    assert encoded == [5, 5, 0, 5, 0, 5]


def test_what_memory_holds_is_written_to_a_new_folder(tmp_path):
    first, second = Command(), Command()
    first.ask()
    first.ask(index=tmp_path)
    second.ask(index=tmp_path)
    assert (first.encoded, second.encoded, len([*tmp_path.iterdir()])) == (0, 0, 4)


def later_format(file, _):
    with safe_open(file, "pt") as stored:
        notes = stored.metadata() | {"gistkit_index": "2"}
    save_file({name: value.clone() for name, value in load_file(file).items()}, file, notes)


def flipped_bit(file, _):
    data = bytearray(file.read_bytes())
    data[-400] ^= 1
    file.write_bytes(data)


DAMAGE = {
    "empty": lambda file, _: file.write_bytes(b""),
    "half-written": lambda file, _: file.write_bytes(file.read_bytes()[:-99]),
    "text": lambda file, _: file.write_text("not an index"),
    "other tensors": lambda file, _: save_file({"weight": torch.ones(2)}, file),
    "another document's": lambda file, other: shutil.copy(other, file),
    "flipped bit": flipped_bit,
    "later format": later_format,
}


@pytest.mark.parametrize("damage", DAMAGE)
def test_a_damaged_file_is_rebuilt(damage, tmp_path, caplog):
    Command().ask(TEXTS[1:], index=tmp_path)
    DAMAGE[damage](*sorted(tmp_path.iterdir())[:2])
    for encoded in (5, 0):
        command = Command()
        assert (command.ask(TEXTS[1:], index=tmp_path), command.encoded) == (fresh(TEXTS[1:]), encoded)
    assert caplog.text.count("rebuilt for 1 of 3 documents") == 1


@pytest.mark.parametrize("part", ["words.key.weight", "encoder.encoder.layer.0.output.dense.weight"])
def test_changed_weights_use_no_old_encoding(part, tmp_path):
    command = Command()
    command.ask(index=tmp_path)
    command.summarize.model.get_parameter(part).data.mul_(2)
    command.ask(index=tmp_path)
    assert command.encoded == sum(SIZES)


def test_an_interrupted_command_keeps_what_it_finished(tmp_path, monkeypatch):
    monkeypatch.setattr(index, "_SENTENCES_AT_ONCE", 1)
    save, saved = index.save, []

    def interrupted(*args):
        saved.append(1)
        if len(saved) == 3:
            raise KeyboardInterrupt
        return save(*args)

    monkeypatch.setattr(index, "save", interrupted)
    with pytest.raises(KeyboardInterrupt):
        Command().ask(index=tmp_path)
    command = Command()
    assert (command.ask(index=tmp_path), command.encoded) == (fresh(), 10)


def test_a_wrong_folder_is_named(tmp_path):
    (tmp_path / "notes").write_text("mine")
    with pytest.raises(OSError, match="notes cannot be a folder: it is a file"):
        Command().ask(index=tmp_path / "notes")
    for wrong in ("", " ", True):
        with pytest.raises(ValueError, match="index must be the name of a file or folder"):
            Command().ask(index=wrong)


def test_a_row_cannot_name_an_index(tmp_path):
    Command().summarize({**RECORDS[0], "index": str(tmp_path / "index")})
    assert not [*tmp_path.iterdir()]


def test_a_model_that_compares_words_says_that_it_keeps_no_index(tmp_path, caplog):
    summarize = ExtractivePipeline(*tiny_model("hier_gru", **STARTER_STYLE), device="cpu")
    assert summarize(RECORDS[0], index=tmp_path) == summarize(RECORDS[0])
    assert "cannot use the index" in caplog.text


def test_the_command_line_keeps_an_index(tmp_path, capsys):
    (tmp_path / "a.txt").write_text(TEXTS[0])
    options = ["--model", str(STORED / "index-1" / "model"), "--query", "cost", "--json"]
    app(
        ["summarize", str(tmp_path / "a.txt"), *options, "--index", str(tmp_path / "i")],
        standalone_mode=False,
    )
    assert "answered" in capsys.readouterr().out
    assert [file.suffix for file in (tmp_path / "i").iterdir()] == [".safetensors"]


def test_a_stored_index_and_its_model_are_read(tmp_path):
    folder = shutil.copytree(STORED / "index-1", tmp_path / "stored")
    expected = json.loads((folder / "expected.json").read_text())
    command = Command(gistkit.pipeline(model=folder / "model", device="cpu"))
    scores = command.ask(expected["documents"], expected["query"], index=folder / "index")
    assert (scores, command.encoded) == (expected["scores"], 0)


def test_a_released_scorer_with_features_gives_its_scores():
    folder = STORED / "release-0.1.0" / "query-scorer"
    expected = json.loads((folder / "expected.json").read_text())
    command = Command(gistkit.pipeline(model=folder, device="cpu"))
    assert command.ask(expected["documents"], expected["query"]) == expected["scores"]
