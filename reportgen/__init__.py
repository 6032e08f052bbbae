"""Validation reports for prediction models."""

from reportgen.api import fit, run, score, verify
from reportgen.errors import InputError
from reportgen.report.finished import Report
from reportgen.version import VERSION as __version__

__all__ = ["InputError", "Report", "__version__", "fit", "run", "score", "verify"]
