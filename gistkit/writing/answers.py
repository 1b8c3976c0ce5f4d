"""Parts a local chat model's answer from the reasoning before it."""

from collections.abc import Sequence
from functools import partial

from transformers import PreTrainedTokenizerBase

from .endpoint import without_thinking

CHANNEL, FINAL_CHANNEL = "<|channel|>", "<|channel|>final<|message|>"  # gpt-oss's marks


def answer_in(
    tokenizer: PreTrainedTokenizerBase, prompt: Sequence[int], written: Sequence[int]
) -> tuple[str, bool]:
    """The answer, and whether the model wrote more. Special tokens go last, as they mark the reasoning."""
    decode = partial(tokenizer.decode, clean_up_tokenization_spaces=False)
    text, before = decode(written), decode(prompt)
    if getattr(tokenizer, "response_template", None):
        answer = tokenizer.parse_response(text, prefix=before).get("content") or ""
    elif CHANNEL in text:
        answer = text.partition(FINAL_CHANNEL)[2]
    else:
        answer = without_thinking("<think>" * before.rstrip().endswith("<think>") + text)
    for token in tokenizer.added_tokens_decoder.values():
        if token.special:
            answer = answer.replace(token.content, "")
    return answer.strip(), answer.strip() != decode(written, skip_special_tokens=True).strip()
