"""Models that are made from the study's own: updated, shrunk, as a points chart, or on the complete rows."""
