"""Write model_cards/NAME.md for each starter, from its run: python scripts/write_cards.py"""

from pathlib import Path

from gistkit.modeling.loading import STARTERS
from gistkit.publishing.cards import make_card
from gistkit.publishing.runs import read_json, starter_run
from gistkit.starters import starter_folder


def starter_card(name: str) -> str:
    """The card of a bundled starter, as `gistkit convert` writes it. No weights are read."""
    if (folder := starter_folder(name)) is None:
        return make_card(name, "guided_moe", ["en"], starter_run(name))
    languages = read_json(folder / "processor_config.json").get("languages")
    return make_card(name, read_json(folder / "config.json")["model_type"], languages, starter_run(name))


if __name__ == "__main__":
    for name in STARTERS:
        (Path(__file__).parents[1] / "model_cards" / f"{name}.md").write_text(starter_card(name), "utf-8")
