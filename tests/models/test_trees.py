"""The tree against scikit-learn's own pruning by cost and complexity."""

import numpy as np
import pytest
from reference import engine
from reference.studies import DEVELOPMENT, DRAWS, OUTCOMES, close
from sklearn.tree import DecisionTreeRegressor

COLUMNS = ["age", "marker", "noise"]


def pruned(x, y, complexity):
    return DecisionTreeRegressor(max_depth=8, min_samples_leaf=7, ccp_alpha=complexity * y.var(), random_state=0).fit(
        x, y
    )


@pytest.mark.parametrize("kind", ["binary", "continuous"])
def test_the_tree_is_pruned_to_the_least_cross_validated_error(kind):
    report, analysed = engine.analysis(kind, " + ".join(COLUMNS), method="tree")
    x, y = DEVELOPMENT[COLUMNS].to_numpy(), DEVELOPMENT[OUTCOMES[kind]["column"]].to_numpy(float)
    folds, complexities = [DRAWS[f"inner_{kind}"] == each for each in range(5)], np.geomspace(1, 1e-4, 41)
    errors = [
        sum(np.square(pruned(x[~held], y[~held], each).predict(x[held]) - y[held]).sum() for held in folds)
        for each in complexities
    ]
    best = complexities[np.argmin(errors)]
    assert report.results.models[0].penalty == close(best)

    tree = pruned(x, y, best)
    sizes = tree.tree_.n_node_samples[tree.apply(x)]
    assert tree.get_n_leaves() == len(report.results.models[0].rules) > 1
    assert engine.predictions(analysed, "development") == close((sizes * tree.predict(x) + y.mean()) / (sizes + 1))
