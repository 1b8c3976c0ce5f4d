"""The networks, their configurations and their searches. Travels to the Hub as remote code."""
