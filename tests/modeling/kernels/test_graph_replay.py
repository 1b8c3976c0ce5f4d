"""Graph replay, on a stand-in for CUDA that records a step's operators and reruns them on the same memory."""

import threading
from collections import defaultdict
from contextlib import nullcontext
from types import SimpleNamespace

import pytest
import torch
from tiny.guided_moe import GUIDANCE, TEXTS, shaken
from torch.utils._python_dispatch import TorchDispatchMode
from torch.utils._pytree import tree_leaves, tree_map_only

from gistkit.modeling.guided_moe.experts import Experts
from gistkit.modeling.guided_moe.modeling import GuidedMoESummarizer
from gistkit.modeling.kernels import graph_replay

CUDA = torch.device("cuda:0")


class Graph(TorchDispatchMode):
    def __init__(self, made):
        super().__init__()
        self.calls, self.replays = [], 0
        made.append(self)

    def __torch_dispatch__(self, operator, types, arguments=(), options=None):
        result = operator(*arguments, **options or {})
        if not any(one.alias_info and not one.alias_info.is_write for one in operator._schema.returns):
            self.calls.append(
                (operator, tree_map_only(torch.Tensor, torch.detach, (arguments, options)), result)
            )
        return result

    def capture_begin(self, pool, capture_error_mode):
        self.memory = pool or object()
        self.__enter__()

    def capture_end(self):
        self.__exit__(None, None, None)

    def pool(self):
        return self.memory

    def replay(self):
        self.replays += 1
        for operator, (arguments, options), result in self.calls:
            for old, new in zip(
                *map(tree_leaves, (result, operator(*arguments, **options or {}))), strict=True
            ):
                if isinstance(old, torch.Tensor):
                    old.copy_(new)


@pytest.fixture
def graphs(monkeypatch):
    """The graphs that were made. The model takes a GPU's paths, on the CPU."""
    made, stream = [], SimpleNamespace(wait_stream=lambda other: None)
    monkeypatch.setattr(torch.cuda, "CUDAGraph", lambda: Graph(made))
    monkeypatch.setattr(torch.cuda, "Stream", lambda device: stream)
    monkeypatch.setattr(torch.cuda, "current_stream", lambda device: stream)
    monkeypatch.setattr(torch.cuda, "stream", nullcontext)
    monkeypatch.setattr(graph_replay, "_idle", defaultdict(list))
    monkeypatch.setattr(graph_replay, "_failed", set())
    monkeypatch.setattr(graph_replay, "can_capture", lambda device: device not in graph_replay._failed)
    new_cache = GuidedMoESummarizer._new_cache
    monkeypatch.setattr(
        GuidedMoESummarizer,
        "_new_cache",
        lambda model, *limits: new_cache(SimpleNamespace(device=CUDA, decoder=model.decoder), *limits),
    )
    monkeypatch.setattr(Experts, "one_by_one", Experts.all_at_once)
    return made


@pytest.fixture
def write():
    model, processor = shaken()
    inputs = processor(TEXTS, guidance=GUIDANCE, return_tensors="pt")

    def write(**search):
        return model.generate(**inputs, **{"min_length": 9, "max_length": 10, **search}).tolist()

    write.model = model
    return write


@pytest.mark.parametrize("beams", [1, 3])
def test_replay_writes_what_no_cache_does(graphs, write, beams):
    assert write(num_beams=beams) == write(num_beams=beams, use_cache=False)
    assert [graph.replays for graph in graphs] == [8]


def test_weights_that_move_during_a_search_are_not_replayed(graphs, write):
    def move(ids, scores):
        if ids.shape[1] == 4:
            for weight in write.model.parameters():
                old, weight.data = weight.data, weight.data.clone()
                old.fill_(torch.nan)  # as memory that was freed and used again
        return scores

    assert write(logits_processor=[move]) == write(use_cache=False)
    assert [graph.replays for graph in graphs] == [3]


def test_only_searches_that_have_ended_lend_their_memory(graphs, write):
    def search_meanwhile(ids, scores):
        if ids.shape[1] == 4:
            write()
        return scores

    write(logits_processor=[search_meanwhile])
    write()
    outer, inner, later = (graph.pool() for graph in graphs)
    assert inner is not outer
    assert later is outer


def test_one_thread_captures_at_a_time(graphs):
    other = threading.Thread(target=graph_replay.capture, args=(torch.neg, torch.ones(1)))

    def step(x):
        if not other.ident:
            other.start()
            other.join(0.2)
            assert len(graphs) == 1
        return -x

    assert graph_replay.capture(step, torch.ones(1))(torch.tensor([3.0])) == -3
    other.join()
    assert len(graphs) == 2


@pytest.mark.parametrize(("failure", "attempts"), [(RuntimeError, 1), (torch.OutOfMemoryError, 2)])
def test_a_failed_capture_costs_only_speed(graphs, write, monkeypatch, caplog, failure, attempts):
    def fail(*arguments, **options):
        raise failure("operation not permitted when stream is capturing")

    monkeypatch.setattr(Graph, "capture_begin", fail)
    assert write() == write() == write(use_cache=False)
    assert len(graphs) == attempts
    assert caplog.text.count("cannot be captured") == (failure is RuntimeError)


def test_the_off_switch(monkeypatch):
    monkeypatch.delenv("GISTKIT_CUDA_GRAPHS", raising=False)
    assert graph_replay.can_capture(CUDA)
    assert not graph_replay.can_capture(torch.device("mps"))
    monkeypatch.setenv("GISTKIT_CUDA_GRAPHS", "0")
    assert not graph_replay.can_capture(CUDA)
