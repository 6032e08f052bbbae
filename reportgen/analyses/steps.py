"""Every analysis, in the order in which they run. Each sees the rows of those before it."""

from reportgen.analyses import core
from reportgen.analyses.analysis import Step, at_horizon
from reportgen.analyses.derived.complete_case import complete_case
from reportgen.analyses.derived.points_chart import points_charts
from reportgen.analyses.derived.shrinkage import shrunk_models
from reportgen.analyses.derived.updating import updates
from reportgen.analyses.fits.covariances import covariances
from reportgen.analyses.fits.distributions import predictor_distributions
from reportgen.analyses.fits.effects import effects
from reportgen.analyses.fits.nested import nested_tests
from reportgen.analyses.fits.nomogram import nomograms
from reportgen.analyses.fits.single_predictor import against_predictor
from reportgen.analyses.fits.strata import strata
from reportgen.analyses.fits.structure import model_structure
from reportgen.analyses.monitoring.back_tests import back_tests
from reportgen.analyses.monitoring.cusum import cusums
from reportgen.analyses.monitoring.grades import concentrations, grade_tests
from reportgen.analyses.monitoring.periods import period_measures, period_shifts, period_sizes
from reportgen.analyses.performance.case_mix import case_mix
from reportgen.analyses.performance.indeterminate import indeterminate_results
from reportgen.analyses.performance.paired_calls import paired_calls
from reportgen.analyses.performance.pooling import pooled_external
from reportgen.analyses.performance.predictive_values import predictive_values
from reportgen.analyses.performance.rechosen_cutoffs import rechosen_cutoffs
from reportgen.analyses.performance.risk_groups import risk_over_time
from reportgen.analyses.performance.score_bands import score_bands
from reportgen.analyses.samples.characteristics import characteristics
from reportgen.analyses.samples.imputed_values import imputations
from reportgen.analyses.samples.missingness import gaps_left_to_estimators, missing_by_outcome
from reportgen.analyses.samples.overlap import certain_predictions, overlap
from reportgen.analyses.samples.sampling import sampling_summaries
from reportgen.analyses.samples.shifts import prediction_shifts
from reportgen.analyses.samples.sizes import sample_sizes
from reportgen.analyses.samples.summaries import sample_summaries

STEPS: tuple[Step, ...] = (
    at_horizon(core.model_summaries),
    core.model_rows,
    at_horizon(strata),
    at_horizon(covariances),
    nested_tests,
    model_structure,
    predictor_distributions,
    effects,
    at_horizon(sample_summaries),
    sampling_summaries,
    gaps_left_to_estimators,
    characteristics,
    imputations,
    at_horizon(prediction_shifts),
    at_horizon(core.response_rows),
    at_horizon(risk_over_time),
    against_predictor,
    core.validation,
    at_horizon(rechosen_cutoffs),
    at_horizon(score_bands),
    at_horizon(predictive_values),
    paired_calls,
    indeterminate_results,
    at_horizon(back_tests),
    period_sizes,
    at_horizon(period_measures),
    at_horizon(period_shifts),
    at_horizon(cusums),
    at_horizon(grade_tests),
    concentrations,
    overlap,
    certain_predictions,
    at_horizon(sample_sizes),
    at_horizon(case_mix),
    at_horizon(updates),
    complete_case,
    at_horizon(shrunk_models),
    nomograms,
    points_charts,
    at_horizon(pooled_external),
    at_horizon(missing_by_outcome),
)
