"""A local model's reasoning never reaches the summary."""

import pytest
from tiny.writers import save_tiny_chat
from transformers import AutoModelForCausalLM, AutoTokenizer

from gistkit.request import Request
from gistkit.writing.answers import answer_in
from gistkit.writing.local_chat import LocalChatWriter

ANSWER = "The bridge is closed."
HARMONY = "<|channel|>analysis<|message|>Let me see.<|end|><|start|>assistant<|channel|>final<|message|>"
MARKS = ["<think>", "</think>", "<|channel|>", "<|message|>", "<|start|>", "<|end|>", "[THINK]", "[/THINK]"]


@pytest.fixture
def tokenizer(tmp_path):
    tokenizer = AutoTokenizer.from_pretrained(save_tiny_chat(tmp_path))
    tokenizer.add_tokens(MARKS, special_tokens=True)
    return tokenizer


def answer(tokenizer, prompt, written):
    return answer_in(
        tokenizer, *(tokenizer.encode(text, add_special_tokens=False) for text in (prompt, written))
    )


@pytest.mark.parametrize(
    ("prompt", "written", "expected"),
    [
        ("assistant:", f"{ANSWER}</s>", (ANSWER, False)),
        ("assistant:<think></think>\n", ANSWER, (ANSWER, False)),
        ("assistant:", f"<think>Let me see.</think>{ANSWER}</s>", (ANSWER, True)),
        ("assistant:<think>\n", f"Let me see.</think>{ANSWER}</s>", (ANSWER, True)),
        ("assistant:<think>\n", "Let me see", ("", True)),
        ("assistant", f"{HARMONY}{ANSWER}<|end|>", (ANSWER, True)),
        ("assistant", "<|channel|>analysis<|message|>Let me", ("", True)),
    ],
)
def test_reasoning_is_dropped_before_special_tokens_are(tokenizer, prompt, written, expected):
    assert answer(tokenizer, prompt, written) == expected


def test_the_tokenizers_response_template_is_followed(tokenizer):
    fields = {"thinking": {"open": "[THINK]", "close": "[/THINK]"}, "content": {"close": "</s>"}}
    tokenizer.response_template = {"start_anchor": "assistant:", "fields": fields}
    assert answer(tokenizer, "assistant:[THINK]", f"Let me see.[/THINK]{ANSWER}</s>") == (ANSWER, True)
    assert answer(tokenizer, "assistant:[THINK]", "Let me") == ("", True)


def test_a_model_that_spends_its_tokens_on_reasoning_gets_more(tokenizer, tmp_path):
    writer = LocalChatWriter(AutoModelForCausalLM.from_pretrained(tmp_path), tokenizer)
    ids = tokenizer.encode(f"<think>{'Let me see. ' * 20}</think>{ANSWER}</s>", add_special_tokens=False)
    writer.decoder.write = lambda rows, most, *others: [ids[:most]]
    for most in (20, len(ids) - 3):
        [reply] = writer.reply([[{"role": "user", "content": "Summarize."}]], most, Request())
        assert (reply.text, reply.cut_off) == (ANSWER, False)
