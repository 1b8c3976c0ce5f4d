"""Complete model folders, their cards, and the way to the Hugging Face Hub."""

from .cards import write_card
from .converting import convert
from .pushing import push

__all__ = ["convert", "push", "write_card"]
