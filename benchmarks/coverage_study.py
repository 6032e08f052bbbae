"""One simulated study: its intervals beside the truth, which is the final model's performance in new subjects."""

import tempfile
from pathlib import Path
from unittest.mock import patch

import numpy as np
import pandas as pd
import tomli_w
from cohorts import HORIZON, OUTCOMES, right_side
from coverage_designs import CUTOFF, RESAMPLES

import reportgen
from reportgen.data.response import BinaryResponse, Response
from reportgen.data.sample import Sample
from reportgen.outcomes.survival.response import SurvivalResponse
from reportgen.validation.methods import Validation
from reportgen.validation.workers import quiet_arithmetic

POPULATION = 50_000
_populations = {}


def _response(kind, frame):
    if kind == "linear":
        return Response(frame["amount"].to_numpy())
    if kind == "logistic":
        return BinaryResponse(frame["event"].to_numpy(float))
    time = frame["years"].to_numpy()
    status = frame["died" if kind == "cox" else "cause"].to_numpy()
    by_horizon = (status == 1) & (time <= HORIZON)
    return SurvivalResponse(by_horizon.astype(float), time, status, HORIZON, status.max())


def _population(design):
    if design.title not in _populations:
        frame = design.population(POPULATION).drop(columns="group").sort_values("years", ignore_index=True)
        coded = frame.astype(dict.fromkeys(frame.select_dtypes("str"), "category")).set_axis(frame.index + 1)
        _populations[design.title] = Sample("new", "the population", coded, _response(design.kind, frame), None, frame)
    return _populations[design.title]


def _truth(design, outcome, model):
    sample = _population(design)
    with quiet_arithmetic():
        plain = outcome.evaluation(sample.response, model.predictor.predict(sample))
        quick = plain.reweighted(np.ones((1, POPULATION)))
        values = {each.name: each.of(quick, CUTOFF).value[0] for each in outcome.measures if not each.is_count}
        values |= {each.name: each.summary(plain.curve.distances) for each in outcome.curve_measures}
    return pd.Series(values)


def _with_rival(design, development, external, seed):
    """Two formulas need a study file."""
    study = {
        "data": {"development": "development.csv", "external": {"external": "external.csv"}},
        "outcome": {"column": OUTCOMES[design.kind]},
        "model": [
            {"name": "rival", "predictors": right_side(design.rival)},
            {"name": "model", "predictors": right_side(design.predictors)},
        ],
        "validation": {"bootstrap": RESAMPLES, "split": 0, "seed": seed},
        "decision": {"cutoffs": [CUTOFF]},
    }
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        development.to_csv(folder / "development.csv", index=False)
        external.to_csv(folder / "external.csv", index=False)
        (folder / "study.toml").write_text(tomli_w.dumps(study))
        return reportgen.run(folder / "study.toml", jobs=1)


def _report(design, run):
    development = design.sample([run + 1, 0])
    external = design.sample([run + 1, 1])
    if design.rival:
        return _with_rival(design, development, external, run)
    return reportgen.fit(development, design.formula, external={"external": external}, seed=run, **design.all_settings)


def one_study(design, run):
    """The rows of the results, with their `truth`. None if the study is refused, as it is for separation."""
    with patch.object(Validation, "internal", autospec=True, side_effect=Validation.internal) as internal:
        try:
            report = _report(design, run)
        except reportgen.InputError:
            return None
    validation = internal.call_args_list[0].args[0]
    truths = {each.name: _truth(design, validation.plan.outcome, each) for each in validation.models}
    rows = report.differences if design.rival else report.measures
    truth = truths["model"] - truths.get("rival", 0)
    rows = rows[(rows["model"] == "model") & (rows["group"].isna() | (rows["group"] == "pooled"))]
    return rows.assign(design=design.name, run=run, truth=rows["name"].map(truth)).dropna(subset="truth")
