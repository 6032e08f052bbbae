"""Every number and curve of a run. All formats are written from this one value, `tables.Results`.

A number that cannot be computed is None, never NaN. Tables are tuples of flat rows.
"""
