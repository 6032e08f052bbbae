"""Every change of method since the first release, with the stored numbers that it can move.

To add one, give its version, a sentence for the user, when it applies, and the narrowest reach that holds all that it
changes: whatever a reach covers, a forger can alter unseen. A difference goes to the first correction that covers it,
so causes come before their effects: the data, then the models, then the measures, then their intervals.
"""

from reportgen.audit import conditions as rows
from reportgen.audit.conditions import by_method, either, in_samples, named, of_model, unless
from reportgen.audit.explaining import WHOLE_ROW, Correction, Reach, RowTest
from reportgen.results.performance import SUBGROUP_CURVE
from reportgen.results.tables import ROW_TYPES
from reportgen.study.validation_methods import APPARENT, BOOTSTRAP

ESTIMATES = ("measures", "differences", "subgroup_differences", "criteria")
PERFORMANCE = (*ESTIMATES, "tests", "heterogeneity", "bands", "benefits", "curves", "sample_sizes", "updates")
OF_A_MODEL = (*PERFORMANCE, "models", "coefficients", "influence", "resampling", "shifts")
EVERYTHING = Reach(("outcome", *ROW_TYPES))

LIMITS = ("lower", "upper", "verdict", "met")
ERRORS = ("se", *LIMITS)
COEFFICIENT_ERRORS = ("se", "lower", "upper", "p_value")
CURVE_MEASURES = ("ici", "e50", "e90", "emax")
AT_A_CUTOFF = ("sensitivity", "specificity", "ppv", "npv")
RATIOS = ("lr_positive", "lr_negative")
CALIBRATION = ("calibration_slope", "calibration_intercept", *CURVE_MEASURES)


def uncertainty(*where: RowTest) -> list[Reach]:
    """Errors, intervals and tests, and all that is weighted by them; no other estimate."""
    return [
        Reach(ESTIMATES, ERRORS, where),
        Reach(ESTIMATES, where=[*where, rows.is_pooled]),
        Reach(["subgroup_differences", "heterogeneity", "tests"], where=where),
        Reach(["curves"], ["lower", "upper"], where),
        Reach(["bands"], ["rate_lower", "rate_upper", "p_value"], where),
        Reach(["sample_sizes"], ["needed"], where),
        Reach(["updates"], ["chosen"], where),
    ]


CORRECTIONS = (
    Correction(
        version="0.2.0",
        sentence="The rules of the findings are new, so the report's findings may be ones that are no longer drawn.",
        reaches=[Reach(["findings"])],
    ),
    Correction(
        version="0.2.0",
        sentence="The results now hold the net benefit of treating all at each cut-off.",
        reaches=[Reach(["curves"], where=[named("treat_all_cutoffs"), rows.is_new])],
    ),
    Correction(
        version="0.2.0",
        sentence="The results now hold the standardised net benefit.",
        reaches=[
            Reach([*ESTIMATES, "definitions"], [WHOLE_ROW], [named("standardised_net_benefit"), rows.is_new]),
            Reach(["tests"], [WHOLE_ROW], [rows.tests_levels_in("standardised_net_benefit"), rows.is_new]),
        ],
    ),
    Correction(
        version="0.2.0",
        sentence="A survival outcome now has sensitivity, specificity and predictive values at its cut-offs.",
        applies=lambda run: run.results.outcome.traits.is_timed,
        reaches=[
            Reach([*ESTIMATES, "definitions"], [WHOLE_ROW], [named(*AT_A_CUTOFF), rows.is_new]),
            Reach(["tests"], [WHOLE_ROW], [named("heterogeneity"), rows.is_new]),
        ],
    ),
    Correction(
        version="0.2.0",
        sentence="The results now hold calibration curves by subgroup, and the spread over clusters at cut-offs.",
        reaches=[
            Reach(["curves"], [WHOLE_ROW], [named(SUBGROUP_CURVE), rows.is_new]),
            Reach(["heterogeneity"], [WHOLE_ROW], [rows.is_new]),
        ],
    ),
    Correction(
        version="0.2.0",
        sentence="A subgroup is compared with all other rows together, with Newcombe's interval for shares.",
        reaches=[Reach(["subgroup_differences"], where=[either(rows.is_among_several_levels, rows.is_of_share)])],
    ),
    Correction(
        version="0.2.0",
        sentence="A subgroup whose share is 0 or 1 now counts in the test of a difference between the subgroups.",
        reaches=[Reach(["tests"], where=[named("heterogeneity"), rows.has_certain_subgroup])],
    ),
    Correction(
        version="0.2.0",
        sentence="Rounding no longer gives a p-value or a difference to a subgroup in which all have one prediction.",
        reaches=[Reach(["tests", "subgroup_differences"], where=[rows.has_constant_subgroup])],
    ),
    Correction(
        version="0.2.0",
        sentence="Predictions that are all alike have no standardised difference between samples.",
        reaches=[Reach(["shifts"], ["standardised_difference"], [rows.is_withdrawn])],
    ),
    Correction(
        version="0.2.0",
        sentence="The results now hold a shrunk form of each regression.",
        reaches=[Reach(["models", "coefficients"], [WHOLE_ROW], [rows.is_new, rows.of_shrunk_model])],
    ),
    Correction(
        version="0.2.0",
        sentence="Missing values are now counted in the columns of subgroups too.",
        applies=lambda run: bool(run.results.study.data.subgroups or run.results.study.data.cluster),
        reaches=[Reach(["missing"], [WHOLE_ROW], [rows.is_new])],
    ),
    Correction(
        version="0.2.0",
        sentence="Rows of totals are left out of the data, and a merged cell fills all the rows that it spans.",
        applies=rows.noted("totals", "merged_down"),
        reaches=[EVERYTHING],
    ),
    Correction(
        version="0.2.0",
        sentence="A Parquet file's index is no predictor, and its categories of numbers are factors.",
        applies=lambda run: rows.reads(".parquet")(run) and run.differs_in("characteristics", WHOLE_ROW),
        reaches=[EVERYTHING],
    ),
    Correction(
        version="0.2.0",
        sentence="A second data set in a SAS transport file is no longer read as rows of the first.",
        applies=lambda run: rows.reads(".xpt")(run) and run.differs_in("samples", "rows"),
        reaches=[EVERYTHING],
    ),
    Correction(
        version="0.2.0",
        sentence="A labelled column keeps its codes, so a comparison with a number picks the level of that code.",
        applies=rows.reads(".sav", ".zsav", ".dta"),
        reaches=[
            Reach(OF_A_MODEL, where=[rows.compares_factor_with_number]),
            Reach(["models"], ["predictor"], [rows.is_new, lambda run, change: change.what.endswith(".codes")]),
        ],
    ),
    Correction(
        version="0.2.0",
        sentence="An equation that is already a risk goes through no link.",
        reaches=[Reach(OF_A_MODEL, where=[of_model(rows.is_equation_of_risk)])],
    ),
    Correction(
        version="0.2.0",
        sentence="Ridge and lasso try every penalty on their path, and their internal intervals are made anew.",
        reaches=[
            Reach(
                OF_A_MODEL,
                where=[by_method("ridge", "lasso"), either(rows.from_refits, rows.of_altered_model, rows.is_slight)],
            )
        ],
    ),
    Correction(
        version="0.2.0",
        sentence="Backward selection refits by other steps. That moves last digits, and these can decide a tie.",
        reaches=[Reach(OF_A_MODEL, where=[of_model(rows.selects), either(rows.from_refits, named("distribution"))])],
    ),
    Correction(
        version="0.2.0",
        sentence="A tree keeps a perfect split, has thresholds and leaves at full precision, and has new intervals.",
        reaches=[Reach(OF_A_MODEL, where=[by_method("tree")])],
    ),
    Correction(
        version="0.2.0",
        sentence="Coefficients after imputation get no intervals or tests, since they are biased.",
        reaches=[
            Reach(["coefficients"], COEFFICIENT_ERRORS, [of_model(rows.imputes), rows.is_withdrawn]),
            Reach(["tests", "influence"], [WHOLE_ROW], [of_model(rows.imputes), rows.is_withdrawn]),
        ],
    ),
    Correction(
        version="0.2.0",
        sentence="Firth's coefficients have profile likelihood intervals and tests, and a surer fit under separation.",
        reaches=[
            Reach(["coefficients"], COEFFICIENT_ERRORS, [by_method("firth")]),
            Reach(OF_A_MODEL, where=[by_method("firth"), rows.is_slight]),
            Reach(OF_A_MODEL, where=[by_method("firth"), rows.from_refits, rows.had_troubled_refits]),
            Reach(["tests"], where=[by_method("firth"), in_samples(APPARENT)]),
        ],
    ),
    Correction(
        version="0.2.0",
        sentence="Under 5 events per parameter, the evidence is cross-validation and not the bootstrap.",
        reaches=[Reach(["models"], ["evidence", "internal_evidence"], [rows.has_few_events])],
    ),
    Correction(
        version="0.2.0",
        sentence="Where censoring follows the predicted risk, the weights for censoring follow it too.",
        applies=rows.any_sample_is_weighted,
        reaches=[
            Reach(PERFORMANCE, where=[rows.in_weighted_sample, unless(named("c", "c_uno"))]),
            Reach(["samples"], ["observed"], [rows.in_weighted_sample]),
            Reach(["models"], where=[rows.of_derived_model]),
        ],
    ),
    Correction(
        version="0.2.0",
        sentence="A survival model without proportional hazards has its calibration judged and updated at the horizon.",
        applies=lambda run: run.results.outcome.traits.is_timed and not run.results.outcome.competing,
        reaches=[
            Reach([*ESTIMATES, "heterogeneity"], where=[rows.at_the_horizon, named(*CALIBRATION)]),
            Reach(["curves"], where=[rows.at_the_horizon, named("calibration", "calibration_line")]),
            Reach(["tests", "updates", "sample_sizes"], where=[rows.at_the_horizon]),
            Reach(["models"], where=[rows.at_the_horizon, rows.of_derived_model]),
        ],
    ),
    Correction(
        version="0.2.0",
        sentence="A subgroup, cluster or group of risk of under 10 subjects gets no numbers of its own.",
        reaches=[
            Reach([*ESTIMATES, "groups"], where=[rows.of_small_group]),
            Reach(["subgroup_differences", "tests"], where=[rows.beside_small_subgroup]),
            Reach(["curves"], where=[named("calibration_groups"), rows.lacks_a_calibration_group]),
            Reach(["curves"], [WHOLE_ROW], [named("observed_risk", "predicted_risk", "at_risk"), rows.is_withdrawn]),
            Reach(["bands"], where=[lambda run, change: change.row.get("withheld") is True, rows.is_withdrawn]),
        ],
    ),
    Correction(
        version="0.2.0",
        sentence="Where some cluster has under 10 events or non-events, pooled values are taken over all rows.",
        reaches=[
            Reach(ESTIMATES, where=[rows.pooled_over_all_rows, rows.is_pooled]),
            Reach(["heterogeneity"], where=[rows.pooled_over_all_rows]),
        ],
    ),
    Correction(
        version="0.2.0",
        sentence="Likelihood ratios corrected for optimism are those of the corrected sensitivity and specificity.",
        reaches=[
            Reach(ESTIMATES, where=[in_samples(BOOTSTRAP), named(*RATIOS)]),
            Reach(["tests"], where=[in_samples(BOOTSTRAP), either(*map(rows.tests_levels_in, RATIOS))]),
        ],
    ),
    Correction(
        version="0.2.0",
        sentence="Where no interval would be reliable, as with few events for each parameter, none is given.",
        reaches=[Reach(ESTIMATES, ERRORS, [rows.has_interval_withheld])],
    ),
    Correction(
        version="0.2.0",
        sentence="The band of the calibration curve, and the intervals of the ICI, E50, E90, Emax and KS, are wider.",
        reaches=[
            Reach(ESTIMATES, LIMITS, [named(*CURVE_MEASURES, "ks")]),
            Reach(["curves"], ["lower", "upper"], [named("calibration")]),
        ],
    ),
    Correction(
        version="0.2.0",
        sentence="A difference between two models' sensitivities or specificities has Tango's interval, and a test.",
        reaches=[
            Reach(["differences", "criteria"], LIMITS, [named("sensitivity", "specificity"), rows.is_comparison]),
            Reach(["tests"], [WHOLE_ROW], [named("sensitivity_difference", "specificity_difference"), rows.is_new]),
        ],
    ),
    Correction(
        version="0.2.0",
        sentence="Intervals stay inside a measure's range.",
        reaches=[
            Reach(ESTIMATES, ["estimate", "lower", "upper"], [rows.was_out_of_range]),
            Reach(ESTIMATES, ["lower"], [rows.is_withdrawn, lambda run, change: change.stored == 0]),
            Reach(ESTIMATES, ["upper"], [rows.is_withdrawn, rows.was_limit_of_perfect_score]),
            Reach(["heterogeneity"], ["prediction_lower", "prediction_upper"]),
        ],
    ),
    Correction(
        version="0.2.0",
        sentence="With a cluster column, the intervals and tests of validation allow for the clusters.",
        applies=lambda run: run.results.study.data.cluster is not None,
        reaches=[*uncertainty(unless(in_samples(APPARENT))), Reach(["curves"], ["lower", "upper"])],
    ),
    Correction(
        version="0.2.0",
        sentence="With an id column, intervals and tests allow for the number of subjects.",
        applies=lambda run: run.results.study.data.id is not None,
        reaches=uncertainty(),
    ),
)
