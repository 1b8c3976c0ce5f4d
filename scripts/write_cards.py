"""Write model_cards/NAME.md for each starter, from its run: python scripts/write_cards.py"""

from pathlib import Path

from gistkit.modeling.loading import STARTERS
from gistkit.publishing.cards import starter_card

if __name__ == "__main__":
    for name in STARTERS:
        (Path(__file__).parents[1] / "model_cards" / f"{name}.md").write_text(starter_card(name), "utf-8")
