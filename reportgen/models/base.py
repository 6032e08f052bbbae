"""What the rest of the code knows of a model."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any, Protocol

from reportgen.data.predictions import Predictions
from reportgen.data.sample import Sample
from reportgen.kernels.arrays import Array
from reportgen.kernels.draws import Seed
from reportgen.kernels.inference import Inference
from reportgen.results.models import ModelSummary
from reportgen.results.row import Row

if TYPE_CHECKING:
    from reportgen.models.pooled_fit import PooledFit


class Predictor(Protocol):
    @property
    def columns(self) -> Sequence[str]: ...

    def predict(self, sample: Sample) -> Predictions: ...

    def to_dict(self) -> dict[str, Any] | None:
        """Plain JSON that is enough to predict again, where that is possible."""


def predicted(predictor: Predictor, sample: Sample) -> Predictions:
    """In each imputed set, where they differ in what it reads."""
    if not sample.has_imputed(predictor.columns):
        return predictor.predict(sample)
    first, *others = map(predictor.predict, sample.completed())
    return replace(first, others=tuple(others))


@dataclass(frozen=True)
class Refits:
    """A batch of refits, seen through their predictions for the development rows."""

    predictions: Predictions  # NaN for a member that could not be fitted
    rescued: Array  # [B] bool
    coefficients: Array | None = None  # [B, all reported coefficients]
    earlier_horizons: Mapping[float, Predictions] = field(default_factory=dict)  # from the same refits
    rule: "Rule | None" = None  # of refits to model columns
    earlier_rules: Mapping[float, "Rule"] = field(default_factory=dict)
    # After multiple imputation, `predictions` are for the rows as they are tested. These are the same refits' for the
    # rows as each imputed them for itself, and for the sample's first set.
    training: "Refits | None" = None
    in_first_set: "Refits | None" = None

    @classmethod
    def by(cls, rule: "Rule", earlier_rules: Mapping[float, "Rule"], matrix: Array, rescued: Array) -> "Refits":
        earlier = {time: each.apply(matrix) for time, each in earlier_rules.items()}
        return cls(rule.apply(matrix), rescued, earlier_horizons=earlier, rule=rule, earlier_rules=earlier_rules)

    def applied_to(self, matrix: Array) -> "Refits":
        assert self.rule is not None
        return replace(self.by(self.rule, self.earlier_rules, matrix, self.rescued), coefficients=self.coefficients)

    def some(self, chosen: slice) -> "Refits":
        """The predictions of some members, for one horizon and no imputation."""
        return Refits(self.predictions.changed(lambda each: each[chosen]), self.rescued[chosen])

    def at(self, horizon: float | None) -> "Refits":
        if horizon is None or horizon not in self.earlier_horizons:
            return self
        return Refits(
            self.earlier_horizons[horizon],
            self.rescued,
            self.coefficients,
            training=self.training and self.training.at(horizon),
            in_first_set=self.in_first_set and self.in_first_set.at(horizon),
        )


class Learner(Protocol):
    """A way to fit a model, bound to the development sample."""

    @property
    def holds_interpreter(self) -> bool:
        """Whether its refits need processes, not threads, to run side by side."""

    @property
    def width(self) -> int:
        """The number of columns that it learns from."""

    def refit(self, counts: Array, seeds: Sequence[Seed]) -> Refits: ...


@dataclass(frozen=True)
class Model:
    """A model as it is reported."""

    summary: ModelSummary
    predictor: Predictor
    learner: Learner | None = None
    rows: Sequence[Row] = ()  # its coefficients, measures of fit and checks, as rows of the results
    inference: Inference | None = field(default=None, repr=False)  # of a plain maximum-likelihood fit
    likelihood_ratio: float | None = None  # of a regression, against no predictors
    imputed: bool = False  # whether some of the values that it was fitted to were imputed
    pooled: Sequence["PooledFit"] = field(default=(), repr=False)  # by cause, if `inference` is one set's of several
    follower: Learner | None = None  # of a model made elsewhere: it predicts under the imputations of others' refits
    earlier_horizons: Mapping[float, "Model"] = field(default_factory=dict)  # the same fit, if it was made here

    @property
    def name(self) -> str:
        return self.summary.name


class Rule(Protocol):
    """From model columns [B or 1, p, n] to predictions."""

    def apply(self, matrix: Array) -> Predictions: ...

    def facts(self, example: Array) -> dict[str, Any]:
        """Fields of the model's summary, given the model columns of an invented subject."""

    def to_dict(self, names: Sequence[str]) -> dict[str, Any] | None: ...


@dataclass(frozen=True)
class Trained:
    rule: Rule
    facts: dict[str, Any] = field(default_factory=dict)  # fields of the model's summary
    rows: Sequence[Row] = ()
    inference: Inference | None = None
    likelihood_ratio: float | None = None
    earlier: Sequence[tuple[float, Rule]] = ()  # for risks at times before the horizon
    earlier_horizons: Mapping[float, "Trained"] = field(default_factory=dict)  # only their `rule` and `earlier` count
    fits: Sequence[Inference] = ()  # of each cause of a regression
    pooled: Sequence["PooledFit"] = ()


class Trainer(Protocol):
    """A learner that works on model columns. In a refit, imputation may hand it other columns for each member."""

    @property
    def holds_interpreter(self) -> bool: ...

    def train(self, seed: Seed) -> Trained: ...

    def retrain(self, matrix: Array, counts: Array, seeds: Sequence[Seed]) -> Refits: ...
