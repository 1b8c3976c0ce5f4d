"""`gistkit push`, with the real client and a hub on loopback."""

import json

import pytest
import torch
from huggingface_hub import constants
from tiny import tiny_model
from tiny.bases import RECORDS, base_folder
from transformers import AutoModel, AutoProcessor

import gistkit
from gistkit.modeling.model_types import MODEL_TYPES
from gistkit.publishing import push, write_card
from gistkit_cli.app import main

REPO = "user/model"


def contents(folder):
    return {str(path.relative_to(folder)): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def same_weights(one, other):
    ours, theirs = one.state_dict(), other.state_dict()
    return ours.keys() == theirs.keys() and all(torch.equal(ours[key], theirs[key]) for key in ours)


@pytest.mark.parametrize("model_type", MODEL_TYPES)
def test_a_pushed_folder_comes_back_whole(hub, save, model_type):
    folder = save(model_type)
    before = contents(folder)
    address = push(folder, REPO)

    repository = hub.repositories[REPO]
    files = dict(repository.files())
    assert address == f"{hub.url}/{REPO}/commit/{repository.branches['main']}"
    assert len(repository.commits) == 2  # the empty one, and ours
    assert f'name = "{REPO}"'.encode() in files.pop("README.md")
    assert files == before == contents(folder)
    assert same_weights(AutoModel.from_pretrained(REPO), AutoModel.from_pretrained(folder))
    [fetched], [saved] = (gistkit.pipeline(model=name)(RECORDS[0]) for name in (REPO, str(folder)))
    assert fetched == saved | {"model": REPO}


def test_revisions_come_back_and_load_from_the_cache_offline(hub, save, monkeypatch):
    first = push(save(name="two", num_experts=2), REPO).rpartition("/")[2]
    push(save(name="three", num_experts=3), REPO)
    push(save(name="five", num_experts=5), REPO, revision="next")

    def experts():
        assert AutoProcessor.from_pretrained(REPO, revision="next").languages == ["en"]
        return [
            AutoModel.from_pretrained(REPO, revision=at).config.num_experts for at in (first, "main", "next")
        ]

    assert experts() == [2, 3, 5]
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", True)
    hub.requests.clear()
    assert experts() == [2, 3, 5]
    assert hub.requests == []


def test_only_the_model_is_uploaded_and_no_local_path(hub, save, caplog):
    folder = save("bert_ext")
    (folder / "checkpoint-5").mkdir()
    for name in ("checkpoint-5/model.safetensors", "training_args.bin", "patients.json", "notes.py", ".env"):
        (folder / name).write_text("private")
    (folder / "run.json").write_text(json.dumps({"recipe": {"data": {"train": [str(folder / "a.jsonl")]}}}))
    with caplog.at_level("INFO", "gistkit"):
        push(folder, REPO)
    files = hub.repositories[REPO].files()
    assert b"private" not in files.values()
    assert [name for name, data in files.items() if str(folder.parent).encode() in data] == []
    assert json.loads(files["run.json"]) == {"recipe": {"data": {"train": ["a.jsonl"]}}}
    assert "checkpoint-5, notes.py, patients.json, training_args.bin" in caplog.text


def test_old_weights_do_not_shadow_new_shards(hub, save, tmp_path):
    push(save(num_experts=2), REPO)
    model, processor = tiny_model("guided_moe", num_experts=3)
    model.save_pretrained(tmp_path / "shards", max_shard_size="100KB")
    processor.save_pretrained(tmp_path / "shards")
    push(tmp_path / "shards", REPO)
    assert "model.safetensors" not in hub.repositories[REPO].files()
    assert same_weights(AutoModel.from_pretrained(REPO), model)


def test_a_card_that_a_person_wrote_is_kept(hub, save):
    folder = save("bert_ext")
    card = write_card(folder)
    card.write_text(card.read_text().replace("## Limits", "Our own remark.\n\n## Limits"))
    push(folder, REPO)
    uploaded = hub.repositories[REPO].files()["README.md"]
    assert uploaded.decode() == card.read_text().replace('name = "saved"', f'name = "{REPO}"')

    card.unlink()
    write_card(folder)
    push(folder, REPO)
    assert hub.repositories[REPO].files()["README.md"] == uploaded


def test_a_generated_card_follows_the_model(hub, save):
    push(save("bert_ext"), REPO)
    push(save("seq_copy", "other"), REPO)
    assert b"SeqCopySummarizer" in hub.repositories[REPO].files()["README.md"]


def test_a_private_push_never_lands_in_public(hub, save):
    folder = save("bert_ext")
    push(folder, "user/closed", private=True)
    push(folder, "open")
    assert {name: one.private for name, one in hub.repositories.items()} == {
        "user/closed": True,
        "user/open": False,
    }
    with pytest.raises(ValueError, match="user/open exists and is public"):
        push(save("seq_copy", "secret"), "user/open", private=True)
    assert len(hub.repositories["user/open"].commits) == 2


@pytest.mark.parametrize(
    ("token", "repo", "drop", "message"),
    [
        (None, REPO, None, "There is no token for the Hub: run `hf auth login`"),
        ("hf_expired", REPO, None, "does not accept the token (401: Invalid credentials"),
        ("hf_loopback", "other/model", None, "refused (403: You don't have the rights"),
        ("hf_loopback", "a/b/c", None, "'a/b/c' is not the name of a repository"),
        ("hf_loopback", REPO, "/repos/create", "The connection to http://127.0.0.1"),
        ("hf_loopback", REPO, "/blobs/", "The connection to http://127.0.0.1"),
        ("hf_loopback", REPO, "/commit/", "The connection to http://127.0.0.1"),
    ],
)
def test_a_failure_is_one_message_and_changes_nothing(
    hub, save, monkeypatch, capsys, token, repo, drop, message
):
    folder = save("bert_ext")
    before, hub.drop = contents(folder), drop
    monkeypatch.setenv("HF_TOKEN", token or "")
    with pytest.raises(SystemExit) as ending:
        main(["push", str(folder), repo])
    out, err = capsys.readouterr()
    assert (ending.value.code, out) == (2, "")
    assert (err.count("Error: "), err.count("Traceback")) == (1, 0)
    assert message in err.partition("Error: ")[2].splitlines()[0]
    assert contents(folder) == before
    assert all(repository.files() == {} for repository in hub.repositories.values())


def test_offline_mode_is_named(hub, save, monkeypatch):
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", True)
    with pytest.raises(OSError, match="unset HF_HUB_OFFLINE"):
        push(save("bert_ext"), REPO)


@pytest.mark.parametrize(
    ("name", "change", "message"),
    [
        ("config.json", None, "not a model folder"),
        ("config.json", lambda data: data[:20], "config.json is damaged"),
        (
            "config.json",
            lambda data: data.replace(b'"format_version": 1', b'"format_version": 99'),
            "format 99",
        ),
        ("model.safetensors", None, "has no model.safetensors"),
        ("model.safetensors", lambda data: data[:-9], "model.safetensors is damaged"),
        ("processor_config.json", None, "has no processor"),
    ],
)
def test_a_broken_folder_is_refused_before_any_request(hub, save, name, change, message):
    file = save("bert_ext") / name
    file.write_bytes(change(file.read_bytes())) if change else file.unlink()
    with pytest.raises(ValueError, match=message):
        push(file.parent, REPO)
    assert hub.requests == []


def test_what_is_no_gistkit_model_is_refused(hub, tmp_path):
    with pytest.raises(ValueError, match=r"is a bart model.*gistkit convert"):
        push(base_folder("bart"), REPO)
    with pytest.raises(OSError, match="is not a folder"):
        push(tmp_path / "missing", REPO)
