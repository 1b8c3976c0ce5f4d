import errno
import json
import random
import threading
import tracemalloc
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import pytest
from tiny.routers import running

from gistkit import prediction
from gistkit.prediction import Rows, json_line, write_whole
from gistkit.prediction.ledger import Ledger
from gistkit.prediction.shards import Shard


def predict(rows, output, summarize, batch_size=8, **options):
    return prediction.predict(rows, output, running(summarize, batch_size), **options)


class Shouting:
    """Summarizes a row as its text in capitals, and raises `failure` once `until` rows are done."""

    def __init__(self, until=None, failure=KeyboardInterrupt):
        self.until, self.failure, self.batches = until, failure, []

    @property
    def seen(self):
        return [record["id"] for batch in self.batches for record in batch]

    def __call__(self, records):
        if self.until is not None and len(self.seen) >= self.until:
            raise self.failure
        if any("refuse" in record["document"] for record in records):
            raise ValueError("This text is refused.")
        self.batches.append(records)
        return shout(records)


def shout(records):
    return [{"summary_text": record["document"].upper()} for record in records]


def records(count):
    return [{"id": f"{n:03}", "document": "word " * (n * 7 % 11) + f"row {n}"} for n in range(count)]


def expected(count):
    return [{"id": record["id"], "summary_text": record["document"].upper()} for record in records(count)]


def save(path, rows):
    path.write_text("".join((row if isinstance(row, str) else json.dumps(row)) + "\n" for row in rows))
    return Rows(str(path))


def load(path):
    return [json.loads(line) for line in path.read_bytes().splitlines()]


@pytest.fixture
def rows(tmp_path):
    return save(tmp_path / "in.jsonl", records(40))


@pytest.fixture
def out(tmp_path):
    return tmp_path / "out.jsonl"


def run(rows, out, summarize=shout, settings=None, **options):
    return predict(rows, out, summarize, settings=settings or {}, batch_size=4, **options)


def interrupted(rows, out, until=12):
    first = Shouting(until)
    with pytest.raises(KeyboardInterrupt) as caught:
        run(rows, out, first)
    assert "run the same command to resume" in caught.value.__notes__[0]
    return first


def test_rows_are_batched_by_length_and_written_in_order(rows, out):
    model = Shouting()
    outcome = run(rows, out, model)
    assert (outcome.rows, outcome.failed) == (40, 0)
    assert load(out) == expected(40)
    spreads = [{record["document"].count("word") for record in batch} for batch in model.batches[:8]]
    assert all(max(spread) - min(spread) <= 2 for spread in spreads)


@pytest.mark.parametrize("until", [4, 20, 36])
def test_a_resumed_run_neither_redoes_nor_doubles_a_row(rows, out, until):
    first, second = interrupted(rows, out, until), Shouting()
    run(rows, out, second)
    assert sorted(first.seen + second.seen) == [record["id"] for record in records(40)]
    assert load(out) == expected(40)


def test_half_written_lines_are_dropped(rows, out):
    interrupted(rows, out)
    for path, half in ((out, b'{"id": "0'), (out.with_name(".out.jsonl.run") / "0.journal", b'39 {"id')):
        path.write_bytes(path.read_bytes() + half)
    run(rows, out)
    assert load(out) == expected(40)


def test_a_finished_run_is_not_done_again(rows, out):
    run(rows, out)
    assert run(rows, out, Shouting(until=0)).rows == 40
    assert load(out) == expected(40)


def test_a_changed_input_or_option_is_noticed(rows, out, tmp_path):
    interrupted(rows, out)
    before = out.read_bytes()
    with pytest.raises(ValueError, match=r"--max-words changed\. Pass --overwrite"):
        run(rows, out, settings={"--max-words": 5})
    save(tmp_path / "in.jsonl", [*records(39), {"id": "039", "document": "new"}])
    with pytest.raises(ValueError, match="the input changed"):
        run(rows, out)
    assert out.read_bytes() == before
    run(rows, out, overwrite=True)
    assert load(out) == [*expected(39), {"id": "039", "summary_text": "NEW"}]


def test_an_input_that_changes_during_the_run_is_noticed(rows, out, tmp_path):
    def meddle(batch):
        save(tmp_path / "in.jsonl", records(41))
        return shout(batch)

    with pytest.raises(ValueError, match="changed during the run"):
        run(rows, out, meddle)


def test_an_edited_output_is_noticed(rows, out):
    run(rows, out)
    save(out, expected(40)[1:])
    with pytest.raises(ValueError, match="was edited: line 1"):
        run(rows, out)


def test_bad_rows_are_reported_by_line_while_the_others_complete(tmp_path, out):
    good = records(2)
    lines = [good[0], "{oops", "", {"id": "x", "document": "refuse"}, {"id": "y", "document": " "}, good[1]]
    outcome = run(save(tmp_path / "in.jsonl", lines), out, Shouting())
    results = load(out)
    assert [results[0], results[-1]] == expected(2)
    assert results[2] == {"id": "x", "line": 4, "error": "This text is refused."}
    assert [failure.split(":")[0] for failure in outcome.first_failures] == ["line 2", "line 4", "line 5"]


def refusing(ids, model):
    def summarize(batch):
        if any(record["id"] in ids for record in batch):
            raise ValueError("Not now.")
        return model(batch)

    return summarize


@pytest.mark.parametrize("seed", range(6))
def test_a_resumed_run_tries_only_the_failed_and_missing_rows(rows, out, seed):
    chance, ids, seen, lines = random.Random(seed), [record["id"] for record in records(40)], [], 0
    for until in (chance.randrange(1, 30), chance.choice([None, 5]), chance.randrange(4)):
        model = Shouting(until)
        with suppress(KeyboardInterrupt):
            run(rows, out, refusing(chance.sample(ids, 12), model))
        seen += model.seen
        assert lines <= (lines := len(load(out)))
    last = Shouting()
    assert run(rows, out, last).failed == 0
    assert sorted(seen + last.seen) == ids
    assert load(out) == expected(40)


def test_shards_try_the_failed_rows_again(rows, out):
    assert run(rows, out, refusing(["002", "005"], shout)).failed == 2
    barrier, models = threading.Barrier(2, timeout=60), [Shouting(), Shouting()]
    with ThreadPoolExecutor(2) as pool:
        jobs = [pool.submit(run, rows, out, models[n], shard=Shard(n, 2, wait=barrier.wait)) for n in (0, 1)]
    assert (jobs[0].result().failed, [model.seen for model in models]) == (0, [["002"], ["005"]])
    assert load(out) == expected(40)


def test_a_run_in_which_every_row_fails_leaves_nothing(tmp_path, out):
    with pytest.raises(ValueError, match=r"No row could be summarized.*line 1: This text is refused"):
        run(save(tmp_path / "in.jsonl", [{"document": "refuse"}] * 3), out, Shouting())
    assert [path.name for path in tmp_path.iterdir()] == ["in.jsonl"]


@pytest.mark.parametrize("link", [None, "symlink_to", "hardlink_to"])
def test_the_input_is_never_overwritten(rows, tmp_path, link):
    source = target = tmp_path / "in.jsonl"
    if link:
        target = tmp_path / "alias.jsonl"
        getattr(target, link)(source)
    with pytest.raises(ValueError, match="would overwrite"):
        run(rows, target, overwrite=True)
    assert load(source) == records(40)


def test_a_file_that_is_not_ours_is_kept(rows, out):
    out.write_text("my notes\n")
    with pytest.raises(ValueError, match="is not from a run that can be resumed"):
        run(rows, out)
    assert out.read_text() == "my notes\n"


def test_two_runs_do_not_share_an_output(rows, out):
    with Ledger(out).locked(), pytest.raises(OSError, match="Another run is writing"):
        run(rows, out)


def test_shards_split_the_rows_and_take_up_a_lone_run(rows, out):
    first, barrier, models = (
        interrupted(rows, out),
        threading.Barrier(2, timeout=60),
        [Shouting(), Shouting()],
    )
    with ThreadPoolExecutor(2) as pool:
        jobs = [pool.submit(run, rows, out, models[n], shard=Shard(n, 2, wait=barrier.wait)) for n in (0, 1)]
    assert (jobs[0].result().rows, jobs[1].result()) == (40, None)
    assert [{int(name) % 2 for name in model.seen} for model in models] == [{0}, {1}]
    assert len(first.seen + models[0].seen + models[1].seen) == 40
    assert load(out) == expected(40)


@pytest.mark.parametrize("counts", [(100, 1000), pytest.param((1000, 10_000), marks=pytest.mark.slow)])
def test_memory_does_not_grow_with_the_rows(tmp_path, counts):
    peaks = []
    for count in counts:
        rows = save(
            tmp_path / f"{count}.jsonl", [{"document": f"{n} " + "word " * 400} for n in range(count)]
        )
        tracemalloc.start()
        predict(rows, tmp_path / f"{count}.out", shout, settings={})
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
    assert peaks[1] < 2 * peaks[0]  # Holding the rows would take six times as much.


def test_a_failed_write_leaves_the_old_file(tmp_path, monkeypatch):
    def half(path, text, **options):
        path.write_bytes(b"ha")
        raise OSError(errno.ENOSPC, "No space left on device")

    (tmp_path / "page.html").write_text("old")
    monkeypatch.setattr(type(tmp_path), "write_text", half)
    with pytest.raises(OSError, match=r"page\.html'"):
        write_whole(tmp_path / "page.html", "half")
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == {"page.html": "old"}


def test_a_line_of_json_is_one_readable_line():
    value = {"text": "桥\u2028\x85\x1b\ud800"}
    assert json_line(value) == '{"text": "桥\\u2028\\u0085\\u001b\\ud800"}'
    assert json.loads(json_line(value)) == value
