import pytest
import torch
from tiny.guided_moe import GUIDANCE, TEXTS, shaken

from gistkit.modeling.kernels.drafting import continuation


@pytest.mark.parametrize(
    ("summary", "expected"),
    [([9, 5], [6, 7]), ([7, 5], [8, 4]), ([9, 7, 5], [8, 4]), ([8], [4]), ([4], []), ([9], [])],
)
def test_the_longest_match_is_continued(summary, expected):
    assert continuation([5, 6, 7, 5, 8, 4], summary, 2) == expected


@pytest.mark.parametrize("experts", [1, 4])
@pytest.mark.parametrize("seed", range(3))
def test_every_step_has_the_same_logits_in_fewer_passes(seed, experts):
    """The search is made to copy stretches of the source, so that guesses hold, break off and overrun."""
    model, processor = shaken(num_experts=experts, guidance_strength=4.0)
    inputs = processor(TEXTS[seed], guidance=GUIDANCE[seed], return_tensors="pt")
    source = inputs["input_ids"][0, 1:-1].tolist()
    inputs["steering_mask"] = (torch.arange(len(source) + 2) > 3)[None].long()
    starts = torch.randint(len(source) - 5, (8,), generator=torch.Generator().manual_seed(seed))
    script = [token for start in starts for token in source[start : start + 5]]
    search = {
        "num_beams": 1,
        "max_length": 24,
        "no_repeat_ngram_size": 0,
        "forced_bos_token_id": None,
        "forced_eos_token_id": None,
        "prefix_allowed_tokens_fn": lambda _, ids: [script[len(ids)]],
        "return_dict_in_generate": True,
        "output_logits": True,
    }
    passes = []
    model.lm_head.register_forward_hook(lambda *_: passes.append(model.draft_tokens))
    drafted = model.generate(**inputs, **search)
    model.draft_tokens = 0
    plain = model.generate(**inputs, **search)
    assert drafted.sequences.tolist() == plain.sequences.tolist()
    torch.testing.assert_close(drafted.logits, plain.logits, atol=1e-4, rtol=1e-4)
    assert passes.count(0) == 23 > 1.5 * passes.count(type(model).draft_tokens)
