"""A new BertExtScorer from a pretrained encoder."""

from functools import partial

from gistkit.modeling.encoders.building import build_extractor

from .modeling import BertExtScorer
from .processing import BertExtProcessor

build = partial(build_extractor, BertExtScorer, BertExtProcessor)
