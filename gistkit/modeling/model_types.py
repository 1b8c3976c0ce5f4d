"""The table of model types. A new one needs a row here, and a folder of its name beside this file."""

from dataclasses import dataclass

DEFAULT_MODEL = "guided-bart"


@dataclass(frozen=True)
class ModelType:
    """Its classes are `<name>Config`, `<name><role>` and `<name>Processor`. `method` names its pipeline."""

    name: str
    role: str
    method: str

    @property
    def classes(self) -> dict[str, str]:
        """The class that each of these modules of its folder holds."""
        parts = {"configuration": "Config", "modeling": self.role, "processing": "Processor"}
        return {module: self.name + ending for module, ending in parts.items()}

    def exported_classes(self, model_type: str) -> dict[str, str]:
        """The config, the model, the processor and the pipeline of a saved folder, each by its module."""
        own = {f"gistkit.modeling.{model_type}.{module}": name for module, name in self.classes.items()}
        return own | {f"gistkit.pipelines.{self.method}": f"{self.method.title()}Pipeline"}

    @property
    def writes(self) -> bool:
        """Whether it is a sequence-to-sequence model, and not one that picks sentences."""
        return self.method != "extractive"


MODEL_TYPES = {
    "guided_moe": ModelType("GuidedMoE", "Summarizer", "abstractive"),
    "bert_ext": ModelType("BertExt", "Scorer", "extractive"),
    "match_sum": ModelType("MatchSum", "Ranker", "extractive"),
    "hier_gru": ModelType("HierGRU", "QueryScorer", "extractive"),
    "seq_copy": ModelType("SeqCopy", "Summarizer", "headline"),
}
