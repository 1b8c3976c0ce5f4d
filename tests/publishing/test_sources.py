"""Revisions, private repositories, and caches that are read-only or damaged."""

import copy
import errno
import json
import pickle
import re
import shutil
from pathlib import Path

import pytest
from huggingface_hub import ModelCard, hf_hub_download, snapshot_download, try_to_load_from_cache
from loopback_hub import TOKEN
from peft import LoraConfig, get_peft_model
from tiny.bases import base_folder
from transformers import AutoModel, AutoProcessor

import gistkit
from gistkit.grounding.loading import load_judge
from gistkit.modeling import loading
from gistkit.publishing import cards, convert, push, write_card

REPO = "user/model"


@pytest.fixture
def private(hub, save, monkeypatch):
    """A private model whose branch v2 reads German. The token is then no longer in the environment."""
    folder = save()
    push(folder, REPO, private=True)
    AutoProcessor.from_pretrained(folder, languages=["de"]).save_pretrained(folder)
    push(folder, REPO, revision="v2")
    monkeypatch.delenv("HF_TOKEN")
    return hub


def test_a_pipeline_takes_a_revision_and_a_token(private):
    with pytest.raises(OSError, match=REPO):
        gistkit.pipeline(model=REPO)
    assert gistkit.pipeline(model=REPO, token=TOKEN).processor.languages == ["en"]
    assert gistkit.pipeline(model=REPO, token=TOKEN, revision="v2").processor.languages == ["de"]
    with pytest.raises(ValueError, match="headline is not on the Hub"):
        gistkit.pipeline(model="headline", revision="v2")


def test_a_loaded_model_finds_the_processor_of_its_own_revision(private):
    model = AutoModel.from_pretrained(REPO, revision="v2", token=TOKEN)
    assert gistkit.pipeline(model=model).processor.languages == ["de"]
    model.push_to_hub("user/copy", token=TOKEN)
    files = private.repositories["user/copy"].files()
    assert json.loads(files["processor_config.json"])["languages"] == ["de"]
    assert not any(TOKEN.encode() in data for data in (*files.values(), pickle.dumps(model)))
    assert TOKEN not in repr(vars(model))
    assert gistkit.pipeline(model=copy.deepcopy(model), token=TOKEN).processor.languages == ["de"]


def test_a_private_bart(hub, monkeypatch):
    hub.add("user/bart", {file.name: file.read_bytes() for file in Path(base_folder("bart")).iterdir()})
    hub.repositories["user/bart"].private = True
    monkeypatch.delenv("HF_TOKEN")
    assert loading.load("user/bart", token=TOKEN)[0].config.model_type == "guided_moe"


def test_the_token_of_a_push_reaches_an_adapter_s_private_base(private, tmp_path):
    model = get_peft_model(
        AutoModel.from_pretrained(REPO, token=TOKEN), LoraConfig(target_modules=["q_proj"])
    )
    model.save_pretrained(tmp_path / "adapter", save_embedding_layers=False)
    push(tmp_path / "adapter", "user/adapter", token=TOKEN)
    assert "processor_config.json" in private.repositories["user/adapter"].files()


@pytest.mark.parametrize("released", [False, True])
def test_a_card_has_only_language_codes_that_the_hub_takes(hub, save, monkeypatch, released):
    folder, given = save(), ["zh-CN", "zh_TW", "English", "NO", "Klingon"]
    AutoProcessor.from_pretrained(folder, languages=given).save_pretrained(folder)
    if released:
        with monkeypatch.context() as patch:
            patch.setattr(cards, "_hub_languages", lambda languages: languages)
            assert "zh-CN" in write_card(folder).read_text()
    push(folder, REPO)
    card = hub.repositories[REPO].files()["README.md"].decode()
    assert ModelCard(card).data.language == ["zh", "en", "no"]
    assert cards.is_replaceable(card)


def cut(file):
    file.write_bytes(file.read_bytes()[: file.stat().st_size // 2])


@pytest.mark.parametrize(
    "name", ["model.safetensors", "tokenizer.json", "config.json", "processor_config.json"]
)
def test_a_truncated_file_is_named_and_the_cure_works(hub, save, name):
    folder = save()
    push(folder, REPO)
    loading.load(REPO)
    cut(Path(hf_hub_download(REPO, name)))
    with pytest.raises(OSError, match=rf"snapshots.\w+.{name} is damaged or cut short") as refusal:
        loading.load(REPO)
    cure = re.search(r"hf download (\S+) (\S+) --revision (\w+) --force-download", str(refusal.value))
    hf_hub_download(cure[1], cure[2], revision=cure[3], force_download=True)
    loading.load(REPO)

    cut(folder / name)
    with pytest.raises(OSError, match=re.escape(f"{folder / name} is damaged or cut short: save or copy")):
        loading.load(folder)


def test_a_checker_s_damaged_file_is_named(tmp_path):
    folder = shutil.copytree(base_folder("bart"), tmp_path / "checker")
    cut(folder / "tokenizer.json")
    with pytest.raises(OSError, match=r"tokenizer\.json is damaged"):
        load_judge(str(folder))


@pytest.fixture
def default_from(hub, monkeypatch, tmp_path):
    """The default model is made from a tiny BART on the hub. Gives the assets' cache."""
    hub.add("user/bart", {file.name: file.read_bytes() for file in Path(base_folder("bart")).iterdir()})
    monkeypatch.setattr(loading, "DEFAULT_BASE", "user/bart")
    monkeypatch.setattr(loading, "DEFAULT_REVISION", "0" * 40)
    monkeypatch.setattr(loading.constants, "HF_ASSETS_CACHE", str(tmp_path / "assets"))
    return tmp_path / "assets"


@pytest.mark.parametrize("name", ["model.safetensors", "tokenizer.json"])
def test_damage_to_the_default_model_or_its_base(default_from, tmp_path, name):
    cut(loading.default_folder() / name)
    with pytest.raises(OSError, match=f"{name} is damaged or cut short: delete its folder"):
        loading.load("guided-bart")
    default_from.rename(tmp_path / "deleted")
    cut(Path(snapshot_download("user/bart"), name))
    for make in (lambda: loading.load("guided-bart"), lambda: convert("user/bart", tmp_path / "out")):
        with pytest.raises(OSError, match=f"hf download user/bart {name}"):
            make()


def test_the_default_models_weights_are_on_the_disk_once(default_from):
    folder = loading.default_folder()
    assert [*default_from.rglob("*.safetensors")] == [folder / "model.safetensors"]
    assert not try_to_load_from_cache("user/bart", "model.safetensors", revision="0" * 40)
    assert not any(".download" in file.read_text() for file in folder.glob("*.json"))


@pytest.mark.parametrize("filled", [False, True])
def test_a_read_only_cache(default_from, monkeypatch, caplog, filled):
    def refuse(*arguments):
        raise OSError(errno.EROFS, "Read-only file system")

    if filled:
        loading.default_folder()
    monkeypatch.setattr(loading, "FileLock", refuse)
    assert loading.load("guided-bart")[0].config.rank_beams
    assert ("set HF_ASSETS_CACHE" in caplog.text) != filled
