"""Periods, grades and the previous run."""
