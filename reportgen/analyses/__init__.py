"""Analyses beside validation. Each yields rows of the results, and `steps.py` lists them in order."""
