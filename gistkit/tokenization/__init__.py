"""Text to tensors and back. Travels to the Hub as remote code."""
