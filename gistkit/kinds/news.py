"""News articles."""

from .kind import Kind

NEWS = Kind("news", "article", "Begin with the main news.", is_guided=True)
