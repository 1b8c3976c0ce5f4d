"""Short prose that is not news, such as a policy, an agenda or a manual. When in doubt, it is this."""

from .kind import Kind

DOCUMENT = Kind("document", "text", "Give the main points themselves, and do not describe the text.")
