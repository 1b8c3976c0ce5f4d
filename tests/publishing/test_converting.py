import pytest
import torch
from huggingface_hub import ModelCard
from tiny import tiny_model
from tiny.bases import RECORDS, base_folder
from transformers import AutoModel, AutoModelForSeq2SeqLM, AutoProcessor

from gistkit.publishing import convert, converting
from gistkit.starters.packing import pack_starter
from gistkit_cli.app import main


@pytest.mark.parametrize(("experts", "shape"), [(None, (1, False)), (1, (1, True)), (4, (4, True))])
def test_a_converted_bart_keeps_its_function(tmp_path, experts, shape):
    out = convert(base_folder("bart"), tmp_path / "deep" / "out", experts=experts)
    model, processor = AutoModelForSeq2SeqLM.from_pretrained(out), AutoProcessor.from_pretrained(out)
    assert (model.config.num_experts, model.config.guidance_attention) == shape
    inputs = processor.tokenizer(
        RECORDS[0]["document"], text_target=RECORDS[0]["summary"], return_tensors="pt"
    )
    bart = AutoModelForSeq2SeqLM.from_pretrained(base_folder("bart"))
    ours, theirs = (one(**inputs).logits.log_softmax(-1) for one in (model, bart))
    assert torch.kl_div(ours, theirs, log_target=True).sum(-1).mean() < 1e-3
    card = (out / "README.md").read_text()
    assert "its outputs are those of its base" in card
    assert base_folder("bart") not in card
    assert [path.name for path in out.parent.iterdir()] == ["out"]


def test_bert_gets_the_papers_set_up_and_a_warning(tmp_path, capsys):
    with pytest.raises(SystemExit) as ending:
        main(["convert", base_folder("bert"), str(tmp_path / "out")])
    assert (ending.value.code, capsys.readouterr().out) == (0, f"{tmp_path / 'out'}\n")
    assert AutoModel.from_pretrained(tmp_path / "out").config.num_experts == 4
    assert "it writes noise" in (tmp_path / "out/README.md").read_text()


def test_a_base_from_a_hub_is_named_with_its_revision(hub, tmp_path):
    hub.add(
        "user/bart", {file.name: file.read_bytes() for file in (tmp_path / base_folder("bart")).iterdir()}
    )
    card = ModelCard.load(convert("user/bart", tmp_path / "out") / "README.md")
    assert card.data.base_model == "user/bart"
    assert f"at revision {hub.repositories['user/bart'].branches['main']}" in card.text


def test_a_starter_becomes_a_whole_folder(tmp_path):
    model, processor = tiny_model("seq_copy")
    pack_starter(tmp_path / "starter", model, processor)
    out = convert(tmp_path / "starter", tmp_path / "out")
    torch.testing.assert_close(AutoModel.from_pretrained(out).state_dict(), model.half().float().state_dict())
    assert {"auto_seq_copy.py", "README.md", "processor_config.json"} <= {file.name for file in out.iterdir()}


def test_the_working_directory_can_be_the_output(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert (convert(base_folder("bart"), ".") / "model.safetensors").is_file()


def test_a_users_files_are_not_replaced(tmp_path):
    (tmp_path / "notes.txt").write_text("mine")
    for out in (tmp_path, tmp_path / "notes.txt"):
        with pytest.raises(ValueError, match="is not an empty folder"):
            convert(base_folder("bart"), out)
    assert [file.read_text() for file in tmp_path.iterdir()] == ["mine"]


@pytest.mark.parametrize(
    ("source", "experts", "message"),
    [
        ("./missing", None, "is not a folder, a Hub id or a starter"),
        ("key-sentence", None, "could not be loaded.*The starters are guided-bart"),
        ("user/missing", None, "user/missing could not be loaded"),
        ("headline", 4, "headline cannot take experts"),
        (".", None, "has no config.json"),
    ],
)
def test_a_wrong_source_is_named_and_leaves_nothing(hub, tmp_path, source, experts, message):
    with pytest.raises((ValueError, OSError), match=message):
        convert(source, tmp_path / "new" / "out", experts=experts)
    assert list((tmp_path / "new").iterdir()) == []


def test_an_interruption_leaves_nothing(tmp_path, monkeypatch):
    def interrupt(*_):
        raise KeyboardInterrupt

    monkeypatch.setattr(converting, "write_card", interrupt)
    with pytest.raises(KeyboardInterrupt):
        convert(base_folder("bart"), tmp_path / "out")
    assert list(tmp_path.iterdir()) == []
