"""Text to descriptions."""
