import math

import pytest

from gistkit.records import parse_record
from gistkit.tokenization.salience import salience, sentence_features


def test_the_features_of_a_sentence():
    text = "Cats sleep. Dogs bark. Owls hunt. Dogs bark at tall postmen."
    features = sentence_features(parse_record(text).sentences)[3]
    assert features == pytest.approx(
        [3, 0.75, math.log(6) / 4, math.log(2) / math.log(5), 0.5, 0.25, 0.5, 0.5]
    )


def test_each_document_counts_places_from_its_own_start():
    record = parse_record({"documents": ["Cats sleep. Dogs bark.", "Owls hunt. Bees hum."]})
    assert [row[:2] for row in sentence_features(record.sentences)] == [[0, 0], [1, 0.5]] * 2


def test_repeated_words_outweigh_a_slightly_earlier_place():
    text = "Cats sleep. Owls hunt mice. Bees make honey. Dogs bark loudly. Dogs bark daily."
    scores = salience(parse_record(text).sentences)
    assert scores[3] > scores[1] > scores[2]
