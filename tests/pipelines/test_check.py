import pytest
from tiny import tiny_model
from tiny.bases import RECORDS
from tiny.judges import Doubting, save_tiny_deberta
from tiny.writers import chat_server, completion

import gistkit
from gistkit.writing.guided import GuidedWriter

BRIDGE = RECORDS[0]["document"]
GERMAN = "Der Stadtrat hat die alte Brücke am Montag gesperrt. Ingenieure fanden Risse in zwei Pfeilern."


def check(summary, document=BRIDGE, judge=None):
    [result] = gistkit.pipeline("check", checker=judge or Doubting(" no "))(
        {"document": document, "summary": summary}
    )
    return result


def verdicts(result):
    return [sentence["verdict"] for sentence in result["sentences"]]


def test_a_summary_comes_back_unchanged_with_a_verdict_on_each_sentence():
    summary = "Summary:\r\n- The bridge was closed.\r\n- Engineers found no cracks.\r\n"
    result = check(summary)
    assert (result["summary_text"], result["method"], result["supported"]) == (summary, "check", False)
    assert verdicts(result) == ["supported", "unsupported"]
    assert [sentence["support"] for sentence in result["sentences"]] == [0.98, 0.02]
    nearest = result["sentences"][1]["sources"][0]
    assert BRIDGE[nearest["start"] : nearest["end"]] == "Engineers found cracks in two piers."


@pytest.mark.parametrize(
    ("summary", "facts"),
    [
        ("Repairs will cost 9 million pounds.", ["9 million"]),
        ("The council closed the bridge, said Nora Quill.", ["Nora Quill"]),
        ("Engineers found cracks in three piers.", ["three"]),
        ("There are three ways round: buses, a road and a ferry.", []),
        ("Repairs will cost 4 mln pounds.", []),
        ("Repairs are to cost four million pounds.", []),
        ("The bridge closed on Monday, and buses use the ring road until May.", []),
    ],
)
def test_a_name_or_number_without_a_source_outweighs_a_trusting_judge(summary, facts):
    result = check(summary)
    assert (result["supported"], result["sentences"][0]["unsupported"]) == (not facts, facts)


def test_a_quoted_sentence_is_supported_unread():
    judge = Doubting("cracks")
    assert check("Engineers found cracks in two piers.", judge=judge)["supported"] is True
    assert judge.pairs == []


def test_the_judge_reads_no_more_of_a_long_document():
    judge = Doubting()
    filler = [f"Stall {number} sold jam and bread all day." for number in range(3000)]
    check("Engineers found cracks.", " ".join([*filler[:2000], BRIDGE, *filler[2000:]]), judge)
    [(evidence, _)] = judge.pairs
    assert "Engineers found cracks in two piers." in evidence
    assert len(evidence.split()) <= judge.budget.paraphrase


@pytest.mark.parametrize(
    ("summary", "document"),
    [
        ("Der Stadtrat hat die Brücke am Montag für den Verkehr gesperrt.", GERMAN),
        ("Ingenieure fanden Risse in zwei Pfeilern.", GERMAN),
        ("The council closed the bridge.", GERMAN),
        ("Der Stadtrat hat die Brücke am Montag für den Verkehr gesperrt.", BRIDGE),
        ("市议会关闭了旧桥。", BRIDGE),
    ],
)
def test_a_language_that_the_checker_cannot_read_is_unchecked(summary, document):
    result = check(summary, document)
    assert (verdicts(result), result["sentences"][0]["support"], result["supported"]) == (
        ["unchecked"],
        None,
        None,
    )


def test_one_unsupported_sentence_outweighs_an_unchecked_one():
    result = check("Engineers found no cracks in the piers of the old bridge. 市议会关闭了旧桥。")
    assert (verdicts(result), result["supported"]) == (["unsupported", "unchecked"], False)


@pytest.mark.parametrize(("label", "supported"), [("entailment", True), ("contradiction", False)])
def test_a_checker_may_be_a_folder(tmp_path, label, supported):
    save_tiny_deberta(tmp_path, favours=label)
    assert check("The bridge was closed.", judge=tmp_path)["supported"] is supported


@pytest.mark.parametrize(
    ("summary", "message"), [(None, "no summary"), (" - ", "no summary"), ("Go. " * 30_000, "over the limit")]
)
def test_a_missing_or_huge_summary_is_refused(summary, message):
    with pytest.raises(ValueError, match=message):
        check(summary)


def test_a_written_summary_is_checked_and_repaired_unless_that_is_declined(monkeypatch):
    draft = ["Engineers found no cracks in two piers."]
    monkeypatch.setattr(GuidedWriter, "write", lambda self, assignments, request: [draft])
    model, processor = tiny_model("guided_moe")
    judge = Doubting(" no ")
    summarize = gistkit.pipeline(model=model, processor=processor, extractor="lead", checker=judge)
    [skipped] = summarize(BRIDGE, check=False)
    assert (skipped["summary_text"], skipped["supported"], judge.pairs) == (draft[0], None, [])
    [result] = summarize(BRIDGE)
    assert (result["summary_text"], result["supported"]) == ("Engineers found cracks in two piers.", True)


def test_the_endpoint_may_write_and_then_judge():
    def answer(prompt):
        if "<claim>" not in prompt:
            return completion("The old bridge was closed. Engineers found no cracks in two piers.")
        return completion("No." if "no cracks" in prompt else "Yes")

    with chat_server(answer) as (url, seen):
        [result] = gistkit.pipeline(endpoint=url, model="m", checker="endpoint")(BRIDGE)
    assert result["summary_text"] == "The old bridge was closed."
    assert [one["text"] for one in result["dropped"]] == ["Engineers found no cracks in two piers."]
    assert [one["model"] for one in seen] == ["m"] * 4  # a draft, two sentences judged, and a correction


def test_the_endpoint_cannot_judge_unless_one_is_named():
    with pytest.raises(ValueError, match="--endpoint URL"):
        check("The bridge was closed.", judge="endpoint")


@pytest.mark.parametrize(
    ("summary", "facts"),
    [
        ("Nearly 20,000 people came.", []),
        ("Nearly 30,000 people came.", ["30,000"]),
        ("Exactly 20,000 people came.", ["20,000"]),
        ("People came to hear J.R.R. Tolkien.", []),
    ],
)
def test_a_rounded_number_and_initials_are_held(summary, facts):
    result = check(summary, "in all, 19,400 people came to hear j.r.r. tolkien.")
    assert result["sentences"][0]["unsupported"] == facts
