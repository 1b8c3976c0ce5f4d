"""A new MatchSumRanker from a pretrained encoder."""

from functools import partial

from gistkit.modeling.encoders.building import build_extractor

from .modeling import MatchSumRanker
from .processing import MatchSumProcessor

build = partial(build_extractor, MatchSumRanker, MatchSumProcessor)
