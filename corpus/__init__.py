"""Remember: findings on disk, their identity, and the shipped regression cases."""
