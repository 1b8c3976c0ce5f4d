import torch

from gistkit.modeling.guided_moe.steering import Steering

START, STOP = 2, 9
SOURCE = torch.tensor([[0, 10, 11, STOP, 20, 21, 22, STOP, 30, 31, STOP]])
GROUPS = torch.tensor([[0, 0, 0, 0, 1, 1, 1, 1, 2, 2, 2]])


def bias_after(*written, delay=None):
    steering = Steering(SOURCE, GROUPS, delay and torch.tensor([[delay]]), 4.0, [STOP])
    return steering.bias(torch.tensor([[START, *written]]), last_only=True).flatten().tolist()


def test_every_guided_token_starts_at_full_strength():
    assert bias_after() == [0, 0, 0, 0, 4, 4, 4, 4, 4, 4, 4]


def test_a_token_fades_once_it_is_written_after_its_neighbour():
    assert bias_after(20, 21, 31) == [0, 0, 0, 0, 4, 2, 4, 4, 4, 4, 4]


def test_a_covered_sentence_is_let_go_only_when_the_written_one_ends():
    assert bias_after(20, 21, 22) == [0, 0, 0, 0, 4, 2, 2, 4, 4, 4, 4]
    assert bias_after(20, 21, 22, STOP) == [0, 0, 0, 0, 0, 0, 0, 0, 4, 4, 4]


def test_a_sentence_that_was_barely_touched_stays_guided():
    assert bias_after(20, 21, 11, STOP)[4:8] == [4, 2, 4, 4]


def test_a_delay_leaves_the_first_sentence_unsteered():
    assert bias_after(10, 11, delay=1) == [0] * 11
    assert bias_after(10, 11, STOP, delay=1) == bias_after()


def test_a_whole_summary_gets_the_bias_of_each_step():
    written = [20, 21, 22, STOP, 30]
    whole = Steering(SOURCE, GROUPS, None, 4.0, [STOP]).bias(torch.tensor([[START, *written]]))
    assert whole[0, 0].tolist() == [bias_after(*written[:length]) for length in range(6)]
