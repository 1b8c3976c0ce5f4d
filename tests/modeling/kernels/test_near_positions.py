import copy

import pytest
import torch
from transformers import DebertaV2Config, DebertaV2Model

from gistkit.modeling.kernels.near_positions import NearAttention, keep_positions_near


@pytest.mark.parametrize("length", [1, 3, 8, 9, 30])
@pytest.mark.parametrize("buckets", [8, -1])
def test_the_states_are_those_of_transformers(length, buckets):
    torch.manual_seed(0)
    sizes = {"hidden_size": 16, "num_attention_heads": 2, "num_hidden_layers": 2, "intermediate_size": 16}
    positions = {"relative_attention": True, "position_buckets": buckets, "pos_att_type": ["p2c", "c2p"]}
    config = DebertaV2Config(
        vocab_size=20, max_position_embeddings=32, initializer_range=0.5, **sizes, **positions
    )
    stock = DebertaV2Model(config).eval()
    keep_positions_near(near := copy.deepcopy(stock))
    assert type(near.encoder.layer[0].attention.self) is NearAttention
    ids = torch.randint(20, (2, length))
    torch.testing.assert_close(near(ids)[0], stock(ids)[0], atol=1e-4, rtol=1e-4)
