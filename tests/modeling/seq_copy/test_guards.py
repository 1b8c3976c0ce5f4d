"""In these sentences, what stands between [ and ] is the cut in question."""

import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from stored_models import STORED
from tiny import tiny_model

import gistkit
from gistkit.modeling.seq_copy.guards.clauses import DOUBTFUL
from gistkit.modeling.seq_copy.guards.cuts import allowed_cuts
from gistkit.modeling.seq_copy.processing import SeqCopyProcessor

GOOD_CUTS = [
    "[On Monday, ]the council closed the bridge.",
    "[Last week ]the council closed the bridge.",
    "[Lagos, Nigeria (CNN) -- ]The polls closed early.",
    "[Police said that ]the driver was unhurt.",
    "[Shops expect a quiet spring, but ]a ferry will carry walkers.",
    "The mayor[, who is 61,] has resigned.",
    "Lee[, 47, of Weymouth, Massachusetts,] was known for his comics.",
    "The agency [(NASA) ]will not launch the probe.",
    "The network [on Monday ]announced a musical.",
    "The council closed the bridge [after engineers found cracks.]",
    "The council did not close the bridge[, which is old.]",
    "Thieves stole four paintings [in the night.]",
    "“The bridge is safe and will stay open for years[,” the mayor said.]",
    "[Council worker ]Ann Lee spent the money.",
    "[The race was stopped after ]a tree fell on the track.",
    "A man [from Leeds ]has won the prize.",
    "Police [searched the house and ]found a knife.",
    "They closed the road [near the school ]after a tree fell.",
    "Critics compared it to “Jaws,” [the film about a shark.]",
]
BAD_CUTS = [
    "The council will [not ]close the bridge.",
    "The council did not meet [on Monday.]",
    "The council won’t close the bridge [because of the cracks.]",
    "[Nobody said that ]the bridge is safe.",
    "[The mayor denied that ]the bridge is unsafe.",
    "[Prosecutors claim ]the driver was drunk.",
    "The driver was drunk[, prosecutors allege.]",
    "[If the river rises, ]the council will close the bridge.",
    "The council will close the bridge [on Monday if the river rises.]",
    "[Smith said ]he will resign.",
    "Repairs will cost 4 [million pounds.]",
    "Prices rose from 4 [to 9 percent.]",
    "It is the tallest tower [in Wales.]",
    "More people live in towns [in Wales than in cities.]",
    "A man who was arrested in Leeds [on Monday has escaped.]",
    "Police came after a student [at the college was hurt.]",
    "The players took part [in a race.]",
    "The fire began two days [after the storm.]",
    "She wore a long[, warm coat.]",
    "[The race will stop when ]a tree falls on the track.",
    "Police [did not search the house and ]found a knife.",
    "His father[, Richard, and sister, Venus,] were booed.",
    "It was Rob, the youngest of four[, who drew the crowd.]",
    "It wasn't just a slap in the face[, it was a kick.]",
    "The speech was as welcome in Tehran [as it was in Washington.]",
    "The workers must contend [with high winds.]",
    "The group blamed the weather on the coast [for the delay.]",
    "He was convicted of three crimes: theft[, fraud and arson.]",
    "A report found high levels of violence[, poor staffing,] unjustified fees and dirt.",
    "[The map signaled where ]the army intends to cross.",
    "Though he never enjoyed the same pop success as other greats[, his fame was staggering.]",
    "The striker, who has confirmed he will be leaving relegated Sunderland[, says he is blessed.]",
    "The attack was a rare [and shocking reminder of the war.]",
    "The bank was set up to fund projects [which help the environment.]",
    "[Network Rail said ]it was replacing the signal boxes.",
    "Ann Lee, the deputy chief constable[, said the officers, who are new,] were working.",
    "Native to China[, this tiny mammal, known as the pika,] is rare.",
    "They were working some distance [from the scene.]",
    "Long before the singer told papa to stop preaching[, these six knew how to pose.]",
    "The cameras would remind staff [to check the bins.]",
    "The House is blasting Democrats [for not sending a bill.]",
    "He jumped up in the middle of Taylor Swift [accepting her award.]",
    "A study found that most chicks are dying [at two weeks old.]",
    "He declared “this town is the perfect base [in which to set up a new firm.”]",
    "The mayor of the town of Concordia[, on the border, was quoted as saying the town was under water.]",
    "[Croatia sent a message to the others as ]they stunned Germany.",
    "[The general said ]rebels did not “have much time” to leave.",
    "[A list was revised to show how ]developers could adapt the building.",
    "[They wanted to warn the world, and ]make sure other voices joined the debate.",
    "The coach has left Lucarelli [in his squad.]",
    "Santana[, the man who filmed an officer shooting a fleeing,] unarmed man, spoke on Monday.",
    "He was told by another officer [to stop filming.]",
    "The FBI said that a sample -- understood to be from a finger [-- taken in a raid showed a link.]",
    "The ruler was preparing to emerge [from his country.]",
    "He called for Mr Corbyn [to reach out.]",
    "They were convicted for their role in a scheme [to inflate scores.]",
    "[The damage was so ]severe it was impossible to tell.",
    "The convoy was heading to the airport late [on Sunday.]",
    "She was suspended after visiting a family [without informing officers.]",
    "[Among them, the family of Martin Richard, ]the youngest victim, headed to the street.",
    "The offer includes a pay rise and a reduction [in the retirement age.]",
    "Moscow [(CNN) ]The suspect withdrew his confession.",
]
TOKENS = """on Monday last , -- ( ) " ' . : the he said that was 4 not and but CNN"""


@pytest.fixture(scope="module")
def processor():
    return SeqCopyProcessor(tiny_model("seq_copy")[1].tokenizer, guarded=True)


def read(processor, marked):
    """The passage, and the places of the tokens outside the brackets."""
    pieces = marked.replace("]", "[").split("[")
    passage, kept, start = processor.read_passage("".join(pieces)), [], 0
    for n, piece in enumerate(pieces):
        places = [k for k, (left, _) in enumerate(passage.offsets) if start <= left < start + len(piece)]
        kept += places if n % 2 == 0 else []
        start += len(piece)
    return passage, kept


@pytest.mark.parametrize("marked", GOOD_CUTS + BAD_CUTS)
def test_what_may_be_cut_in_any_case(processor, marked):
    for spelt in (marked, marked.lower(), marked.upper()):
        passage, kept = read(processor, spelt)
        gone = sorted(set(range(len(passage.ids))) - set(kept))
        assert (allowed_cuts(passage).get((gone[0], gone[-1] + 1), DOUBTFUL) < DOUBTFUL) == (
            marked in GOOD_CUTS
        )


@pytest.mark.parametrize(
    ("marked", "line"),
    [
        ("[On Monday, ]the council's bridge fell.", "The council's bridge fell"),
        ("[on monday, ]the bridge fell.", "the bridge fell"),
        ("Los Angeles (CNN)Thousands are waiting.", "Thousands are waiting"),
        ("[Today, ]iPhones cost more.", "iPhones cost more"),
        ("[Today, ]example.org fell.", "example.org fell"),
        ("“The bridge is safe[ for now,” he said.]", "“The bridge is safe”"),
        ('They like "Jaws," [a film.]', 'They like "Jaws"'),
        ('They like "Jaws."', 'They like "Jaws"'),
        ("[“In May, ]we won,” he said.", "We won, he said"),
        ("The bridge (built 1901)[ fell.]", "The bridge (built 1901)"),
        ("It fell in the U.S.", "It fell in the U.S."),
    ],
)
def test_what_is_left_is_tidied(processor, marked, line):
    passage, kept = read(processor, marked)
    assert processor.write(passage, [passage.ids[n] for n in kept], kept).text == line


@settings(derandomize=True, deadline=None, max_examples=300)
@given(st.lists(st.sampled_from(TOKENS.split()), max_size=9))
def test_any_run_of_tokens_can_be_read_and_tidied(processor, words):
    for text in (
        " ".join(["x", *words]),
        " ".join([*words, "x"]),
        " ".join(words) or "x",
        "".join(words) or "x",
    ):
        passage = processor.read_passage(text)
        size = len(passage.ids)
        assert all(0 <= start < end <= size and end - start < size for start, end in allowed_cuts(passage))
        assert all(
            0 <= left < right <= len(text) for left, right in processor.write(passage, passage.ids).spans
        )


def test_a_name_keeps_its_article(processor):
    assert (0, 4) not in allowed_cuts(
        processor.read_passage("The department said the United States will act.")
    )


def test_a_folder_of_the_released_kind_gives_the_lines_that_the_release_gave():
    folder = STORED / "release-0.1.0" / "headline"
    expected = json.loads((folder / "expected.json").read_text("utf-8"))
    write = gistkit.pipeline(model=folder, extractor="lead")
    for call in expected["calls"]:
        lines = [write(call["text"], max_words=words)[0]["summary_text"] for words in expected["max_words"]]
        assert lines == call["lines"]
