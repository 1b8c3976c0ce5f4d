import pytest
import torch
from tiny import tiny_model
from tiny.bases import RECORDS, base_folder
from tiny.guided_moe import TARGETS, TEXTS, batch_of, shaken
from transformers import AutoModel, AutoModelForSeq2SeqLM, AutoProcessor

from gistkit import GuidedMoEConfig, GuidedMoEProcessor, GuidedMoESummarizer
from gistkit.modeling.guided_moe.experts import Experts, balance
from gistkit.modeling.registry import build


@pytest.mark.parametrize("experts", [1, 4])
@pytest.mark.parametrize("guidance", [False, True])
def test_conversion_keeps_barts_function(experts, guidance):
    bart = AutoModelForSeq2SeqLM.from_pretrained(base_folder("bart"))
    model, processor = tiny_model("guided_moe", num_experts=experts, guidance_attention=guidance)
    batch = batch_of(processor)
    expected = bart(batch["input_ids"], batch["attention_mask"], labels=batch["labels"]).logits
    found = model(**batch, guidance_strength=0).logits
    torch.testing.assert_close(found, expected, atol=2e-2 if experts > 1 else 1e-4, rtol=0)


def test_guidance_attention_can_start_as_a_scaled_copy_that_already_reads_its_guidance():
    model, processor = tiny_model("guided_moe", guidance_init_scale=0.5, guidance_strength=0.0)
    for layer in model.decoder.layers:
        assert torch.equal(layer.guidance_attn.out_proj.weight, layer.cross_attn.out_proj.weight / 2)
    guided, plain = (
        model(**processor(TEXTS[0], guidance=guidance, text_target=TARGETS[0], return_tensors="pt")).logits
        for guidance in (["Repairs will cost 4 million pounds."], None)
    )
    assert not torch.allclose(guided, plain, atol=1e-3)


def test_conversion_from_bert_keeps_its_encoder():
    bert = AutoModel.from_pretrained(base_folder("bert"))
    model, processor = build("guided_moe", base_folder("bert"), config={"decoder_layers": 1})
    batch = processor(TEXTS[0], guidance=TEXTS[1], return_tensors="pt")
    encoded = model.encoder(**batch)
    torch.testing.assert_close(encoded.document.states, bert(batch["input_ids"])[0], atol=1e-5, rtol=0)
    torch.testing.assert_close(
        encoded.guidance.states, bert(batch["guidance_input_ids"])[0], atol=1e-5, rtol=0
    )
    assert model.generate(**batch, max_length=6)[0, :2].tolist() == [3, 2]


def test_parts_switch_off():
    names = " ".join(tiny_model("guided_moe", num_experts=1, guidance_attention=False)[0].state_dict())
    assert "guidance" not in names
    assert "experts" not in names
    assert "guidance_layers" not in " ".join(tiny_model("guided_moe", own_top_layers=0)[0].state_dict())


def test_save_and_load_change_nothing(tmp_path):
    model, processor = shaken()
    model.save_pretrained(tmp_path)
    processor.save_pretrained(tmp_path)
    again = AutoProcessor.from_pretrained(tmp_path)
    assert type(again) is GuidedMoEProcessor
    for auto in (AutoModel, AutoModelForSeq2SeqLM):
        loaded = auto.from_pretrained(tmp_path)
        assert type(loaded) is GuidedMoESummarizer
        assert loaded.lm_head.weight is loaded.encoder.embed_tokens.weight
        assert torch.equal(loaded(**batch_of(again)).logits, model(**batch_of(processor)).logits)
    assert [file.name for file in tmp_path.glob("*.safetensors")] == ["model.safetensors"]


@pytest.mark.parametrize("training", [False, True])
def test_padding_changes_nothing(training):
    model, processor = shaken(activation_dropout=0.0, expert_dropout=0.0)
    model.train(training)
    together = model(**batch_of(processor)).logits
    for row in range(len(TEXTS)):
        alone = model(**batch_of(processor, slice(row, row + 1))).logits[0]
        torch.testing.assert_close(together[row, : len(alone)], alone, atol=1e-4, rtol=0)


def test_loss_is_smoothed_cross_entropy_plus_balance():
    model, processor = shaken(label_smoothing=0.1, balance_weight=0.5)
    batch = batch_of(processor)
    output = model(**batch)
    plain = torch.nn.functional.cross_entropy(output.logits.mT, batch["labels"], label_smoothing=0.1)
    torch.testing.assert_close(output.loss, plain + output.balance_loss)
    assert output.balance_loss > 0.9  # two layers, each about 1 at least
    tokens = (batch["labels"] != -100).sum()
    torch.testing.assert_close(model(**batch, num_items_in_batch=2 * tokens).loss, output.loss / 2)


def test_balance_leaves_out_padding():
    probabilities = torch.tensor([[[[0.9, 0.1], [0.7, 0.3], [0.4, 0.6], [0.0, 1.0]]]])
    loss, counts = balance(probabilities, torch.tensor([[True, True, True, False]]))
    assert counts.tolist() == [[2, 1]]
    assert loss.item() == pytest.approx(2 * (2 / 3 * 2 / 3 + 1 / 3 * 1 / 3))


def test_training_without_labels_is_refused_rather_than_lose_the_balance_loss():
    model, processor = shaken()
    batch = processor.collate([processor.encode_record(record) for record in RECORDS])
    del batch["labels"]
    with pytest.raises(ValueError, match="balance loss"):
        model.train()(**batch)


def test_three_ways_of_running_the_experts_agree():
    experts = next(module for module in shaken()[0].modules() if isinstance(module, Experts))
    tokens = torch.randn(9, 32)
    choice = torch.tensor([3, 0, 3, 1, 0, 0, 3, 1, 3])  # expert 2 is idle
    inner = torch.einsum("tw,tiw->ti", tokens, experts.up_proj[choice]) + experts.up_bias[choice]
    inner = torch.nn.functional.gelu(inner)
    expected = torch.einsum("ti,twi->tw", inner, experts.down_proj[choice]) + experts.down_bias[choice]
    for way in (experts.one_by_one, experts.all_at_once, experts.grouped):
        torch.testing.assert_close(way(tokens, choice), expected, atol=1e-4, rtol=1e-4)


def test_gradient_checkpointing_gives_the_same_gradients():
    gradients = []
    for checkpointing in (False, True):
        model, processor = shaken(expert_dropout=0.0)
        if checkpointing:
            model.gradient_checkpointing_enable()
        model.train()(**batch_of(processor)).loss.backward()
        gradients.append({name: parameter.grad for name, parameter in model.named_parameters()})
    assert all(gradient is not None for gradient in gradients[0].values())
    torch.testing.assert_close(*gradients, atol=1e-5, rtol=1e-4)


def test_only_training_reads_the_oracle():
    model, processor = shaken(expert_dropout=0.0)
    batch = processor.collate([processor.encode_record(record) for record in RECORDS])
    blind = {name: value for name, value in batch.items() if name != "oracle_input_ids"}
    assert torch.equal(model(**batch).logits, model(**blind).logits)
    assert torch.equal(
        model.generate(batch["input_ids"], oracle_input_ids=batch["oracle_input_ids"]),
        model.generate(blind["input_ids"]),
    )
    model.train()
    assert not torch.allclose(model(**batch).logits, model(**blind).logits, atol=1e-2)


def test_full_guidance_dropout_equals_no_guidance():
    model, processor = shaken(guidance_dropout=1.0, expert_dropout=0.0, guidance_strength=0.0)
    without = processor(TEXTS, text_target=TARGETS, return_tensors="pt")
    model.train()
    torch.testing.assert_close(
        model(**batch_of(processor)).logits, model(**without).logits, atol=1e-4, rtol=0
    )


def test_learns_what_only_the_guidance_tells_and_uses_every_expert():
    torch.manual_seed(0)
    sizes = {"hidden_size": 32, "num_attention_heads": 2, "encoder_ffn_dim": 32, "decoder_ffn_dim": 32}
    marks = {"pad_token_id": 0, "bos_token_id": 1, "eos_token_id": 2, "decoder_start_token_id": 2}
    layers = {"encoder_layers": 1, "decoder_layers": 1, "max_position_embeddings": 16, "init_std": 0.1}
    config = GuidedMoEConfig(vocab_size=15, dropout=0.0, expert_dropout=0.0, **sizes, **marks, **layers)
    model = GuidedMoESummarizer(config)
    documents = torch.arange(3, 15).expand(48, -1)  # the same in every row, so it cannot give the answer
    guidance = torch.arange(3, 15).repeat(4)[:, None]
    labels = torch.cat([guidance, torch.full_like(guidance, 2)], 1)
    optimizer = torch.optim.Adam(model.parameters(), 1e-2)
    for _ in range(60):
        model.pop_expert_load()
        optimizer.zero_grad()
        model(documents, guidance_input_ids=guidance, labels=labels).loss.backward()
        optimizer.step()
    assert (model.pop_expert_load() > 0).all()
    assert torch.equal(
        model.eval().generate(documents, guidance_input_ids=guidance, max_length=4)[:, 1:], labels
    )


@pytest.mark.parametrize("setting", [{"num_experts": 0}, {"own_top_layers": 13}, {"hidden_size": 50}])
def test_an_impossible_setting_is_named(setting):
    with pytest.raises(ValueError, match=next(iter(setting))):
        GuidedMoEConfig(**setting)
