"""The public model classes, registered with transformers' Auto classes."""

from typing import Any

from transformers import AutoConfig, AutoModel, AutoModelForSeq2SeqLM, AutoProcessor

from .hub_methods import attach
from .modeling.configuration_bert_ext import BertExtConfig
from .modeling.configuration_guided_moe import GuidedMoEConfig
from .modeling.configuration_hier_gru import HierGRUConfig
from .modeling.configuration_match_sum import MatchSumConfig
from .modeling.configuration_seq_copy import SeqCopyConfig
from .modeling.modeling_bert_ext import BertExtScorer
from .modeling.modeling_guided_moe import GuidedMoESummarizer
from .modeling.modeling_hier_gru import HierGRUQueryScorer
from .modeling.modeling_match_sum import MatchSumRanker
from .modeling.modeling_seq_copy import SeqCopySummarizer
from .modeling.remote_code import EXPORTS
from .tokenization.processing_bert_ext import BertExtProcessor
from .tokenization.processing_guided_moe import GuidedMoEProcessor
from .tokenization.processing_hier_gru import HierGRUProcessor
from .tokenization.processing_match_sum import MatchSumProcessor
from .tokenization.processing_seq_copy import SeqCopyProcessor

#: Each model type's model class and processor class.
MODELS: dict[str, tuple[Any, Any]] = {}

__all__: list[str] = []


def _register(config: Any, model: Any, processor: Any) -> None:
    AutoConfig.register(config.model_type, config, exist_ok=True)
    AutoModel.register(config, model, exist_ok=True)
    AutoProcessor.register(config, processor, exist_ok=True)
    if EXPORTS[config.model_type].writes:
        AutoModelForSeq2SeqLM.register(config, model, exist_ok=True)
    attach(model, config.model_type)
    attach(processor, config.model_type)
    MODELS[config.model_type] = (model, processor)
    __all__.extend(cls.__name__ for cls in (config, model, processor))


_register(BertExtConfig, BertExtScorer, BertExtProcessor)
_register(MatchSumConfig, MatchSumRanker, MatchSumProcessor)
_register(SeqCopyConfig, SeqCopySummarizer, SeqCopyProcessor)
_register(HierGRUConfig, HierGRUQueryScorer, HierGRUProcessor)
_register(GuidedMoEConfig, GuidedMoESummarizer, GuidedMoEProcessor)
