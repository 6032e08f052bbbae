"""Multiple imputation of each sample by itself, before any model is fitted."""

import math
from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from reportgen.data.chained_equations import ChainedEquations
from reportgen.data.needs import Needs, columns_of
from reportgen.data.sample import Sample
from reportgen.data.samples import Samples, applies
from reportgen.errors import InputError, setting
from reportgen.study.schema import Study
from reportgen.validation.workers import Workers, blocks

FEWEST_SETS = 20  # by default
_SETS_A_BLOCK = 10
_FEWEST_KNOWN = 5  # values of a column


def with_imputed_sets(study: Study, samples: Samples, needs: Sequence[Needs], workers: Workers) -> Samples:
    if study.data.missing != "multiple":
        return samples
    return replace(
        samples, by_name={name: _imputed(study, each, needs, workers) for name, each in samples.by_name.items()}
    )


def _imputed(study: Study, sample: Sample, needs: Sequence[Needs], workers: Workers) -> Sample:
    frame = sample.frame
    read = columns_of(each for each in needs if applies(each, frame) or sample.name in study.data.external)
    imputed = [name for name in read if frame[name].hasnans]
    if sample.sets is not None or not imputed:
        return sample
    data = study.data
    for column in imputed:
        _check_known(sample, column, others=len({*read, *data.describe}) - 1)
    factors = {*data.grouping, *(name for each in needs for name in each.factors)}
    equations = ChainedEquations.of(sample, imputed, [*read, *data.describe, *data.grouping], factors)
    equations = replace(equations, grouping=data.subgroups)
    incomplete = 100 * int(frame[imputed].isna().any(axis=1).sum()) / len(frame)
    count = data.imputations or max(FEWEST_SETS, math.ceil(incomplete))
    sets = blocks(count, len(sample), len(equations.chain.design), _SETS_A_BLOCK)
    drawn = workers.map(partial(equations.of_all_rows, study.validation.seed), sets, "imputation", len(sample))
    return replace(sample, sets=equations.sets(list(drawn)))


def _check_known(sample: Sample, column: str, others: int) -> None:
    """An equation needs more values than it has predictors, or its draws are noise."""
    if (known := sample.frame[column].count()) < max(_FEWEST_KNOWN, others + 3):
        raise InputError(
            f'Column "{column}" has a value in only {known:,} of the {len(sample):,} usable rows of {sample.where} '
            f'(the sample "{sample.name}"), too few to learn its imputation from the outcome and {others:,} other '
            f"columns: supply more values, use fewer predictors, or fit the model with {setting('missing', 'impute')}."
        )
