"""transformers' `Seq2SeqTrainer`, with a fuller card."""

from pathlib import Path
from typing import Any

from transformers import Seq2SeqTrainer

from .cards import CARD_FILE, make_card, read_card
from .staging import ADAPTER_FILE


class CardTrainer(Seq2SeqTrainer):
    """Adds the packages to install, a usage snippet and the model's limits to the card that it uploads."""

    def create_model_card(self, *args: Any, **kwargs: Any) -> None:
        super().create_model_card(*args, **kwargs)
        if not self.is_world_process_zero():
            return
        file = Path(self.args.output_dir, CARD_FILE)
        card = make_card(
            self.hub_model_id or file.parent.resolve().name,
            self.model.config.model_type,
            getattr(self.processing_class, "languages", None),
            {"base_model": self.model.name_or_path},
            adapter=(file.parent / ADAPTER_FILE).is_file(),
            draft=read_card(file),
        )
        file.write_text(card, encoding="utf-8")
