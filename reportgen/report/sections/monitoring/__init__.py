"""Periods, grades, stability and the previous run."""
