"""Templates: the sections of a summary. The bundled ones are YAML files like a user's own."""

import os
from pathlib import Path

from gistkit.records import Section

NO_TEMPLATE = "none"
BUNDLED = {file.stem: file for file in sorted(Path(__file__).parent.glob("*.yaml"))}
MOST_SECTIONS, MOST_BYTES = 20, 100_000

Template = tuple[Section, ...]


def load_template(name: str | os.PathLike[str]) -> Template:
    """The sections of a bundled template or of a file. "none" has no sections."""
    import pydantic
    import yaml

    if name == NO_TEMPLATE:
        return ()
    file = BUNDLED[name] if isinstance(name, str) and name in BUNDLED else Path(name)
    if not file.is_file():
        raise ValueError(
            f"Unknown template {str(name)!r}: give a YAML file, or one of {', '.join(BUNDLED)}, none."
        )
    if file.stat().st_size > MOST_BYTES:
        raise ValueError(f"The template {name} is over the limit of {MOST_BYTES:,} bytes.")
    try:
        # Every value is read as text, so that a section may be called "No" or "2026".
        listed = yaml.load(file.read_bytes(), yaml.BaseLoader)
        sections = pydantic.TypeAdapter(Template).validate_python(listed)
    except yaml.YAMLError as error:
        raise ValueError(
            f"The template {name} is not YAML in UTF-8: {' '.join(str(error).split())}"
        ) from None
    except pydantic.ValidationError as error:
        place, message = error.errors()[0]["loc"], error.errors()[0]["msg"]
        where = "".join(f"section {part + 1}, " if isinstance(part, int) else f"{part}: " for part in place)
        raise ValueError(
            f"The template {name} must list sections, each with a title and a say ({where}{message})."
        ) from None
    titles = {section.title for section in sections}
    if not 0 < len(titles) == len(sections) <= MOST_SECTIONS:
        raise ValueError(
            f"The template {name} must have 1 to {MOST_SECTIONS} sections, with different titles."
        )
    return sections
