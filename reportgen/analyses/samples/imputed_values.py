"""What was missing, and what multiple imputation put in its place."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from reportgen.analyses.analysis import Analysis
from reportgen.data.chained_equations import ROUNDS
from reportgen.data.groups import level_codes
from reportgen.data.imputed_sets import ImputedSets, coded
from reportgen.data.sample import Sample
from reportgen.kernels.arrays import Array
from reportgen.kernels.centiles import weighted_centiles
from reportgen.results.imputation import ImputationSummary, ImputedValues, MissingPattern
from reportgen.results.performance import FEWEST_SUBJECTS
from reportgen.results.row import Row
from reportgen.results.tables import Results

_MOST_PATTERNS = 8
_QUARTILES = np.array([0.25, 0.5, 0.75])


def imputations(analysis: Analysis, results: Results) -> Iterator[Row]:
    factors = {name for each in analysis.sources for name in each.needs.factors}
    for sample in analysis.samples.by_name.values():
        if sets := sample.sets:
            yield _summary(sample, sets)
            yield from _patterns(sample, sets)
            for column in sets.gaps:
                yield from _values(sample, sets, column, column in factors)


def _summary(sample: Sample, sets: ImputedSets) -> ImputationSummary:
    columns = tuple(sets.gaps)
    if (equations := sets.equations) is None:
        return ImputationSummary(sample=sample.name, sets=len(sets), given=True, columns=columns)
    unknowns = dict(zip(equations.columns, equations.chain.unknowns, strict=True))
    return ImputationSummary(
        sample=sample.name,
        sets=len(sets),
        given=False,
        columns=columns,
        matched=tuple(name for name in columns if unknowns[name].levels is None),
        informing=tuple(equations.informing),
        rounds=1 if equations.chain.is_monotone else ROUNDS,
        by_subject=tuple(name for name in columns if unknowns[name].subjects),
    )


def _patterns(sample: Sample, sets: ImputedSets) -> Iterator[MissingPattern]:
    """The complete rows, then the commonest patterns."""
    columns = list(sets.gaps)
    gaps = sample.frame[columns].iloc[sets.incomplete].isna().to_numpy()
    packed, counts = np.unique(np.packbits(gaps, axis=1), axis=0, return_counts=True)
    order = np.argsort(-counts, kind="stable")
    yield MissingPattern(sample=sample.name, columns=(), rows=len(sample) - len(gaps))
    named = len(order) if len(order) <= _MOST_PATTERNS + 1 else _MOST_PATTERNS
    for place in order[:named]:
        lacking = tuple(columns[each] for each in np.flatnonzero(np.unpackbits(packed[place])))
        yield MissingPattern(sample=sample.name, columns=lacking, rows=counts[place])
    if len(rarer := order[named:]):
        yield MissingPattern(sample=sample.name, columns=None, rows=counts[rarer].sum(), patterns=len(rarer))


def _values(sample: Sample, sets: ImputedSets, column: str, is_factor: bool) -> Iterator[ImputedValues]:
    series = sample.frame[column]
    known = np.flatnonzero(series.notna())
    gaps = sets.gaps[column]
    copies = np.ones(len(sample)) if sample.sampling is None else sample.sampling.copies
    sides = (coded(series)[known], copies[known]), (sets.values[column].ravel(), np.tile(copies[gaps], len(sets)))
    levels: dict[str | None, float] = {None: np.nan}
    if is_factor or series.dtype != float or series.nunique() <= 2:
        codes, names = level_codes(series)
        levels = {name: coded(series)[np.argmax(codes == place)] for place, name in enumerate(names)}
    for level, code in levels.items():
        empty = ImputedValues(sample=sample.name, column=column, level=level, imputed=False, count=len(known))
        observed, imputed = (
            _described(empty, values if level is None else values == code, own) for values, own in sides
        )
        imputed = replace(imputed, imputed=True, count=len(gaps))
        if len(known) < FEWEST_SUBJECTS:
            yield from (empty, imputed)
        else:
            yield from (observed, replace(imputed, standardised_difference=_difference(observed, imputed)))


def _described(row: ImputedValues, values: Array, copies: Array) -> ImputedValues:
    mean = np.average(values, weights=copies)
    if row.level is not None:
        return replace(row, share=mean)
    variance = np.average(np.square(values - mean), weights=copies) * len(values) / max(len(values) - 1, 1)
    lower, median, upper = weighted_centiles(values, _QUARTILES, copies)
    return replace(row, mean=mean, sd=np.sqrt(variance), median=median, lower_quartile=lower, upper_quartile=upper)


def _difference(observed: ImputedValues, imputed: ImputedValues) -> float:
    if observed.share is not None and imputed.share is not None:
        return np.divide(imputed.share - observed.share, np.sqrt(observed.share * (1 - observed.share)))
    return np.divide((imputed.mean or 0) - (observed.mean or 0), observed.sd or 0)
