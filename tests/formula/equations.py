"""An equation's values, without a study round it."""

import numpy as np

from reportgen.data.predictions import IDENTITY_LINK
from reportgen.data.response import Response
from reportgen.data.sample import Sample
from reportgen.models.fixed import PublishedEquation


def equation_values(text, frame, where, others=(), codes=None):
    """`others` are the frames of the study's other samples."""
    sample = Sample("sample", where, frame, Response(np.zeros(len(frame))), codes=codes or {})
    return PublishedEquation(IDENTITY_LINK, text, None, [*others, frame], [sample.codes]).predict(sample).value[0]
