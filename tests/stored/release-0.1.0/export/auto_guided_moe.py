"""The classes that config.json names: the installed library's, or else those of this folder."""

from importlib import import_module

try:
    GuidedMoEConfig = import_module("gistkit.modeling.configuration_guided_moe").GuidedMoEConfig
    GuidedMoESummarizer = import_module("gistkit.modeling.modeling_guided_moe").GuidedMoESummarizer
    AbstractivePipeline = import_module("gistkit.pipelines.pipeline_abstractive").AbstractivePipeline
except ImportError:
    from .configuration_guided_moe import GuidedMoEConfig as GuidedMoEConfig
    from .modeling_guided_moe import GuidedMoESummarizer as GuidedMoESummarizer
    from .pipeline_abstractive import AbstractivePipeline as AbstractivePipeline
