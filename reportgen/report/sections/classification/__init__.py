"""Accuracy and decisions at cut-offs."""
