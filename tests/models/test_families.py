"""A family with a link of its own is fitted, stored and read again by the code that is there."""

import json
from typing import ClassVar

import numpy as np
import statsmodels.formula.api as smf
from reference.studies import DEVELOPMENT, close

from reportgen.data.predictions import Link
from reportgen.data.response import Response
from reportgen.data.sample import Sample
from reportgen.formula.learning import learn_design
from reportgen.formula.syntax import parse_formula
from reportgen.kernels.likelihood import Likelihood
from reportgen.kernels.products import gram
from reportgen.models.families import Family
from reportgen.models.formula_model import FormulaPredictor, model_matrix
from reportgen.models.regression import Regression
from reportgen.models.stored import read_stored_model
from reportgen.results.models import Coefficient


class PoissonLikelihood(Likelihood):
    def residuals(self, eta):
        return (self.outcome - np.exp(eta)) * self.weights

    def information(self, eta, design):
        return gram(np.exp(eta) * self.weights, design)

    def log_likelihood(self, eta):
        return np.vecdot(self.outcome * eta - np.exp(eta), self.weights)


class Poisson(Family):
    link: ClassVar = Link("log", np.log, np.exp, (0, np.inf))

    def likelihoods(self, response, counts):
        return [PoissonLikelihood(response.y, counts)]


def test_a_poisson_family_equals_statsmodels_and_predicts_again_once_stored():
    data = DEVELOPMENT[["age", "noise"]].astype(float).assign(visits=DEVELOPMENT.marker.round())
    sample = Sample("development", "data.csv", data, Response(data.visits.to_numpy()))
    design = learn_design(parse_formula("age + noise"), data, {}, sample.where)
    matrix = model_matrix(design, None, data, sample.where)
    trained = Regression("model", Poisson(), sample, design, matrix, causes=()).train((1, 0))

    expected = smf.poisson("visits ~ age + noise", data).fit(disp=False)
    rows = [row for row in trained.rows if isinstance(row, Coefficient)]
    assert [row.estimate for row in rows] == close(expected.params.tolist())
    assert [row.se for row in rows] == close(expected.bse.tolist())

    model = {"name": "model", "predictor": FormulaPredictor(design, trained.rule).to_dict()}
    results = {"format": 1, "outcome": {"type": "count", "link": "log"}, "models": [model]}
    stored = read_stored_model(json.dumps(results).encode(), "results.json", None).predictor
    assert stored.predict(sample).value[0] == close(expected.predict())
