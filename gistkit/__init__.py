"""Summarization that you can steer and check."""
