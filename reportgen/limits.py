"""Sizes past which input is refused. All lie above real use."""

ROWS = 50_000_000
UNPACKED_BYTES = 8 * 2**30
FILE_COLUMNS = 50_000
STUDY_BYTES = 2**20
RESULTS_BYTES = 2**28
FORMULA_CHARACTERS = 100_000
MODEL_COLUMNS = 2_000
DESIGN_CELLS = 1_000_000_000
RESAMPLES = 100_000
IMPUTATIONS = 1_000
FOLDS = 10_000
REPEATS = 1_000
GROUP_LEVELS = 1_000
SUBGROUP_LEVELS = 100
PERIODS = 400
MODELS = 100
SENSITIVITY_ANALYSES = 100
CUTOFFS = 100
WORKERS = 1_024
YEARS = range(1970, 2108)  # of a report's date: those that every format can record
HORIZONS = 20
BASELINES = 100  # the strata of one Cox model


IMPUTING_LEVELS = 50  # a factor with more, or so many strata, does not help to impute other columns
LARGEST_EXACT = 2**53  # of the whole numbers that a float holds; larger ones are read as text
