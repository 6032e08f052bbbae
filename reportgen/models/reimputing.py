"""Refits under multiple imputation: every resample, fold and split imputes its own training rows."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from reportgen.data.imputed_sets import ImputedSets
from reportgen.data.predictions import Predictions
from reportgen.data.sample import Sample
from reportgen.formula.design import Design
from reportgen.kernels.arrays import Array
from reportgen.kernels.draws import Purpose, Seed
from reportgen.models.base import Predictor, Refits
from reportgen.models.formula_model import FormulaLearner, model_matrix


@dataclass(frozen=True)
class Completions:
    """The completed rows that a batch of refits needs. Each has one set for each member."""

    sets: ImputedSets  # the sample's own
    counts: Array
    seeds: Sequence[Seed]

    @property
    def is_bootstrap(self) -> bool:
        return self.seeds[0][1] == Purpose.BOOTSTRAP

    @property
    def impossible(self) -> Array:
        """The members whose training rows have no value of some column."""
        if self.sets.equations is None:
            return np.zeros(len(self.seeds), bool)
        return ~self.sets.equations.chain.can_learn(self.counts)

    def turns(self) -> ImputedSets:
        """The sample's own sets, in turn."""
        return self.sets.chosen(np.array([seed[-1] for seed in self.seeds]) % len(self.sets))

    def training(self) -> tuple[ImputedSets, ImputedSets]:
        """The values to fit to, and those to judge the fit by on the same rows.

        The final model is the mean over many sets, and so cannot fit the noise of any one. A refit can, and would seem
        more optimistic than the model is, unless it is judged on another draw.
        """
        if self.sets.equations is None:
            return self.turns(), self.turns()
        counts = np.where(self.impossible[:, None], 1.0, self.counts)
        draws = self.sets.equations.of_training_rows(counts, self.seeds, 2 if self.is_bootstrap else 1)
        return draws[0], draws[-1]

    def held_out(self, place: int) -> ImputedSets:
        if self.sets.equations is None:
            return self.sets.chosen(np.full(len(self.seeds), place))
        return self.sets.equations.of_held_out_rows(1 - self.counts, self.seeds, place)

    def judged(self, training: ImputedSets, applied: Callable[[ImputedSets], Refits]) -> Refits:
        """`applied` gives the refits' predictions for rows that are completed so."""
        if self.is_bootstrap:
            tested = applied(self.turns())
        else:
            first, *others = (applied(self.held_out(place)) for place in range(len(self.sets)))
            tested = _with_others(first, others)
        in_first_set = applied(self.sets.chosen(np.zeros(len(self.seeds), np.intp)))
        return replace(tested, training=applied(training), in_first_set=in_first_set)


def _with_others(first: Refits, others: Sequence[Refits]) -> Refits:
    def joined(horizon: float | None) -> Predictions:
        return replace(first.at(horizon).predictions, others=tuple(each.at(horizon).predictions for each in others))

    return replace(
        first, predictions=joined(None), earlier_horizons={each: joined(each) for each in first.earlier_horizons}
    )


def completed_matrix(design: Design, sample: Sample, first: Array, sets: ImputedSets) -> Array:
    """The model columns in each set, [sets, p, n], from those in any one."""
    rows = sets.incomplete
    [columns] = model_matrix(design, None, sets.stacked(sample.frame, design.columns), sample.where, sample.codes)
    matrix = np.repeat(first, len(sets), axis=0)
    matrix[:, :, rows] = columns.reshape(len(columns), len(sets), len(rows)).swapaxes(0, 1)
    return matrix


@dataclass(frozen=True)
class ReimputingLearner(FormulaLearner):
    """Its `matrix` is that of the first set."""

    sample: Sample

    @property
    def imputes(self) -> bool:
        return True

    def refit(self, counts: Array, seeds: Sequence[Seed]) -> Refits:
        assert self.sample.sets is not None
        completions = Completions(self.sample.sets, counts, seeds)
        fitted_to, judged_by = completions.training()
        refits = self.trainer.retrain(self._matrix(fitted_to), counts, seeds)
        impossible = completions.impossible

        def applied(sets: ImputedSets) -> Refits:
            own = refits.applied_to(self._matrix(sets))
            for predictions in (own.predictions, *own.earlier_horizons.values()):
                predictions.value[impossible] = np.nan
            return own

        return completions.judged(judged_by, applied)

    def _matrix(self, sets: ImputedSets) -> Array:
        return completed_matrix(self.design, self.sample, self.matrix, sets)


@dataclass(frozen=True)
class Repredicting:
    """A model made elsewhere, under the imputations of the refits that it is compared with."""

    sample: Sample
    predictor: Predictor
    earlier_horizons: Mapping[float, Predictor]

    holds_interpreter = False

    @property
    def width(self) -> int:
        return len(self.predictor.columns)

    def refit(self, counts: Array, seeds: Sequence[Seed]) -> Refits:
        assert self.sample.sets is not None
        completions = Completions(self.sample.sets, counts, seeds)
        return completions.judged(completions.training()[1], self._applied)

    def _applied(self, sets: ImputedSets) -> Refits:
        samples = list(replace(self.sample, sets=sets).completed())
        earlier = {
            time: _as_batch([predictor.predict(replace(each, response=each.response.at(time))) for each in samples])
            for time, predictor in self.earlier_horizons.items()
        }
        predictions = _as_batch([self.predictor.predict(each) for each in samples])
        return Refits(predictions, np.zeros(len(samples), bool), earlier_horizons=earlier)


def _as_batch(members: Sequence[Predictions]) -> Predictions:
    value = np.concatenate([each.value for each in members])
    return replace(members[0], value=value, link=np.concatenate([each.link for each in members]))
