"""Short prose that is not news, such as a policy, an agenda or a manual. When in doubt, it is this."""

from .kind import Kind

DOCUMENT = Kind(
    "document",
    "text",
    "Begin with whose it is and what it is about. Then give what is particular to it, up to its very end. "
    "Leave out routine notices.",
)
