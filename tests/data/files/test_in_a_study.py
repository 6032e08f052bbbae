"""From a file with a fault to the right numbers, and the sentences that tell of it."""

import pandas as pd
import pytest
import statsmodels.formula.api as smf
from clinic import NO_RESAMPLING, clinic, coefficients

import reportgen
from reportgen.errors import InputError
from reportgen.prose.speaker import Prose

DATA = clinic()


def fit(frame, formula, **given):
    return reportgen.fit(frame, formula, **NO_RESAMPLING | given)


def estimates(report):
    return list(coefficients(report).values())


@pytest.mark.parametrize(("outcome", "code", "model"), [("died", 9, smf.logit), ("weight", -99, smf.ols)])
def test_a_code_in_the_outcome(outcome, code, model):
    clean = DATA.assign(weight=70 + DATA.index % 11)
    coded = clean.assign(**{outcome: clean[outcome].mask(clean.index < 10, code)})
    formula = f"{outcome} ~ age"
    with pytest.raises(InputError, match="code for a missing value"):
        fit(coded, formula)
    right = model(formula, clean[10:]).fit(disp=False).params.tolist()
    assert estimates(fit(coded, formula, missing_codes={outcome: [code]})) == pytest.approx(right)


def test_genotypes_read_as_typed():
    frame = DATA.assign(gene=[("AA", "Aa", "aa")[at % 3] for at in DATA.index])
    right = smf.logit("died ~ gene", frame).fit(disp=False).params.tolist()
    assert estimates(fit(frame, "died ~ gene", as_is=["gene"])) == pytest.approx(right)


def test_a_row_of_totals_changes_no_coefficient():
    frame = DATA[["died", "age"]]
    with_totals = pd.concat([frame.sum().to_frame().T, frame])
    assert estimates(fit(with_totals, "died ~ age")) == pytest.approx(estimates(fit(frame, "died ~ age")))


@pytest.mark.parametrize(
    ("key", "values", "words"),
    [
        ("file_read.totals", {"rows": [2, 9]}, "were left out (rows 2 and 9)"),
        ("file_read.merged_down", {}, "each row that it spans"),
        ("file_read.outlier", {"rows": [4]}, "far from all others (row 4)"),
        ("doubtful_input.code_as_level", {"codes": ["98", "99"]}, "(98 and 99)"),
        ("doubtful_input.merged_across", {"rows": [4]}, "read as missing (row 4)"),
        ("doubtful_input.merged_letters", {"spellings": ["A", "a"]}, '"A" and "a" were read as one level'),
        ("doubtful_input.na_as_missing", {"count": 3}, "in 3 rows. If it is a level"),
    ],
)
def test_sentences(results, key, values, words):
    assert words in Prose(results).plain(f"findings.{key}", file="data.csv", column="x", **values)


@pytest.fixture(scope="module")
def results():
    return fit(DATA, "died ~ age").results
