"""Targets turn a batch of programs into outcomes."""
