"""Weights for censoring do not sum exactly, yet a cell of the confusion matrix that holds nobody must be empty."""

import numpy as np
import pandas as pd
import pytest

import reportgen


def followed(seed):
    """Nobody at site C who is called positive at 0.5 is free of the event at time 2."""
    random = np.random.default_rng(seed)
    risk = random.uniform(0.05, 0.95, 300)
    site = np.resize(["A", "B", "C"], 300)
    event = random.exponential(-2 / np.log1p(-risk))
    event = np.where((site == "C") & (risk >= 0.5), random.uniform(0, 2, 300), event)
    loss = random.exponential(4, 300)
    return pd.DataFrame({"risk": risk, "site": site, "time": np.minimum(event, loss), "died": 1 * (event <= loss)})


@pytest.mark.parametrize("seed", range(4))
def test_a_subgroup_with_no_false_positives_counts_in_the_test_of_the_levels(seed):
    settings = {"time": "time", "horizon": 2, "subgroups": ["site"], "cutoffs": [0.5]}
    results = reportgen.score(followed(seed), outcome="died", prediction="risk", **settings).results
    assert results.measure("model", "validation", "specificity", 0.5, "site=C").estimate == 1
    degrees = {each.group: each.df for each in results.tests if each.name == "heterogeneity"}
    assert (degrees["site:specificity"], degrees["site:ppv"]) == (2, 2)
