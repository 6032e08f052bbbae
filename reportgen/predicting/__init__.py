"""A stored model applied to new rows, which need no outcome."""
