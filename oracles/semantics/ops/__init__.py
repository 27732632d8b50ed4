"""The meanings, by dialect."""
