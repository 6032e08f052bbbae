"""A measure is added in the catalogue and nowhere else."""

from dataclasses import replace
from unittest.mock import patch

import numpy as np
import pytest
from reference.engine import evaluation
from reference.studies import EXTERNAL, by_name, close, fit

from reportgen import outcomes
from reportgen.measures.catalogue import BINARY, BRIER
from reportgen.measures.measure import Measure


def test_a_new_measure_shows_in_every_method_of_validation():
    definition = replace(BRIER.definition, name="root_brier")
    root = Measure(definition, lambda evaluated: evaluated.squared_error.sqrt(), BRIER.scale)
    with patch.dict(vars(outcomes.BINARY), measures=(*BINARY, root)):
        report = fit("binary", bootstrap=10, folds=3, split=0.3, cluster="centre", external={"external": EXTERNAL})
    for sample in ("apparent", "bootstrap", "cross_validation", "split", "leave_one_cluster_out", "external"):
        rows = by_name(report, "measures", sample=sample)
        assert rows["root_brier"].estimate == close(np.sqrt(rows["brier"].estimate), rel=0.01)
        assert rows["root_brier"].lower < rows["root_brier"].estimate < rows["root_brier"].upper


def test_the_counts_of_a_resample_must_be_whole():
    halves = evaluation("binary", EXTERNAL, EXTERNAL.risk, np.full(len(EXTERNAL), 0.5))
    with pytest.raises(ValueError, match="whole numbers"):
        _ = halves.c


def test_treating_all_is_given_at_each_cutoff():
    results = fit("binary", cutoffs=[0.123, 0.4], external={"external": EXTERNAL}).results
    rate = EXTERNAL.disease.mean()
    expected = {cutoff: rate - (1 - rate) * cutoff / (1 - cutoff) for cutoff in (0.123, 0.4)}
    assert {point.x: point.y for point in results.curve("model", "external", "treat_all_cutoffs")} == close(expected)
