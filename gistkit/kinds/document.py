"""Short prose that is not news, such as a policy, an agenda or a manual. When in doubt, it is this."""

from .kind import Kind

DOCUMENT = Kind(
    "document", "document", "Say what it is, and then its main points, with their dates and figures."
)
