import json
import subprocess
import sys
from contextlib import suppress

import numpy as np
import pandas as pd
import pytest
from formula.equations import equation_values
from hypothesis import given, settings
from hypothesis import strategies as st

from reportgen.errors import InputError
from reportgen.formula.design import Design
from reportgen.formula.expressions import evaluate_leniently
from reportgen.formula.learning import learn_design
from reportgen.formula.parser import quote
from reportgen.formula.syntax import Computed, parse_expression, parse_formula, split_formula

pytestmark = pytest.mark.filterwarnings("error")
FUZZ = settings(derandomize=True, max_examples=400, deadline=None)
FRAME = pd.DataFrame({"a": np.arange(12.0), "b": np.arange(12.0) % 3 * 1e200, "f": pd.Categorical(["u", "v"] * 6)})
DATED = FRAME.assign(d=pd.date_range("2020-01-01", periods=12, freq="500h"))
GAPS = DATED.mask(np.eye(12, 4, k=-1, dtype=bool))


@pytest.mark.parametrize(
    ("text", "sides"),
    [
        ("y ~ a + b", ("y", None, "a + b")),
        (" Surv( t , s )~.", ("s", "t", ".")),
        ("Surv(time = `a, b`, event = `c~d`) ~ `e~f`", ("c~d", "a, b", "`e~f`")),
        ("Surv ~ a", ("Surv", None, "a")),
        ("30d_death ~ a", ("30d_death", None, "a")),
        ("Surv(`a / b`, NA) ~ a", ("NA", "a / b", "a")),
        ("survival::Surv(event = s, time = t, type = 'right') ~ a", ("s", "t", "a")),
        ("Surv(days / 365.25, status == 2) ~ a", (Computed("status == 2"), Computed("days / 365.25"), "a")),
        ("Surv(days/7,s)~a", ("s", Computed("days/7"), "a")),
        ("Surv(pmin(t, 5), s %in% c(1, 2)) ~ a", (Computed("s %in% c(1, 2)"), Computed("pmin(t, 5)"), "a")),
        ("log(y) ~ a", (Computed("log(y)"), None, "a")),
        ("y == 'a~b' ~ a", (Computed("y == 'a~b'"), None, "a")),
    ],
)
def test_split(text, sides):
    assert split_formula(text) == sides
    assert list(map(type, split_formula(text))) == list(map(type, sides))


def test_na_and_inf_stay_columns_in_a_formula():
    assert parse_formula("NA + log(Inf) + cut(a, c(0, 1, Inf))").columns == ("NA", "Inf", "a")
    assert parse_expression("ifelse(`NA` < Inf, a, NA)").columns == ("NA", "a")


def test_columns_in_order_of_appearance():
    formula = parse_formula("lambda:Größe + log + log(a.b) + C(年龄) + I(True == 'x') + उम्र + gone - gone")
    assert formula.columns == ("lambda", "Größe", "log", "a.b", "年龄", "True", "उम्र")
    assert formula.factor_columns == ("年龄", "True")


def test_a_column_taken_from_the_dot_must_exist_but_is_not_used():
    formula = parse_formula(". - b")
    assert (formula.has_dot, formula.columns, formula.removed) == (True, (), ("b",))
    expanded = formula.expand_dot(["a", "b", "c d"])
    assert (expanded.has_dot, expanded.columns) == (False, ("a", "c d"))


def test_parsing_loads_no_numerical_library():
    code = "import sys, reportgen.formula.syntax as s; s.parse_expression('a'); "
    code += "print({'numpy', 'pandas'} & {*sys.modules})"
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout == "set()\n"


@FUZZ
@given(st.text(min_size=1) | st.sampled_from(["TRUE", ".", "..", ".5", "a\\", "1e3", "NA", "Inf"]))
def test_any_name_can_be_quoted(name):
    assert parse_formula(quote(name)).columns == parse_expression(quote(name)).columns == (name,)
    assert split_formula(f"`y` ~ {quote(name)}") == ("y", None, quote(name))


NEWER = ["a", "a", "d", "d", "NA", "Inf", "FALSE", "'2020-01-05'", "'2020-Q1'"]
LEAVES = st.sampled_from(
    ["a", "a", "b", "f", "0", "1", "2", "3", "1e308", "'u'", "TRUE", ".", "`a`", "(f == 'u')", *NEWER]
)
FORMS = [f"{{}} {operator} {{}}" for operator in ("+", "-", "*", "/", ":", "^", "==", "<", "&", "|")]
FORMS += ["({})", "-{}", "!{}", "ifelse({}, {}, 1)", "rcs({}, 3)", "poly({}, 2)", "rcs({}, c(1, 2, {}))"]
FORMS += [f"{name}({{}})" for name in ("I", "log", "exp", "mean", "scale", "factor")]
FORMS += [f"{name}({{}}, {{}})" for name in ("log", "scale", "max", "poly", "rcs")]
FORMS += [
    f"{name}({{}})" for name in ("is.na", "floor", "year", "quarter", "month", "as.Date", "as.numeric", "pol", "bs")
]
FORMS += [f"{name}({{}}, {{}})" for name in ("round", "pmin", "ns", "lsp", "relevel", "c", "Surv")]
FORMS += ["{} %in% {}", "({} %in% c('u', {}))", "I({} %in% 1:3)", "{} %ia% {}", "a + offset({})", "splines::ns({}, 3)"]
FORMS += ["cut({}, c(-Inf, 3, {}))", "cut({}, c(-1, 3, Inf), {})", "ifelse(a > 3, {}, {})", "ifelse({}, 'u', {})"]
FORMS += ["bs({}, knots = {}, degree = 1)", "rcs(a, 3) + f + {}:{}", "ns(a, 2, Boundary.knots = c({}, {}))"]
GRAMMATICAL = st.recursive(LEAVES, lambda each: st.builds(str.format, st.sampled_from(FORMS), each, each), max_leaves=6)


@pytest.mark.parametrize(
    "texts", [GRAMMATICAL, st.text("abf01.e+-*/^:()`'\\,=~% \n") | st.text()], ids=["valid", "noise"]
)
@FUZZ
@given(st.data())
def test_any_text_gives_a_value_or_a_refusal(texts, data):
    text = data.draw(texts)
    with suppress(InputError):
        assert len(split_formula(text)) == 3
    with suppress(InputError):
        assert np.isfinite(equation_values(text, DATED, "data.csv")).all()
    try:
        design = learn_design(parse_formula(text).expand_dot(list(FRAME)), DATED, {}, "data.csv")
        matrix = design.with_offset(DATED, "data.csv")
    except InputError:
        return
    assert np.isfinite(matrix).all()
    assert Design.from_dict(json.loads(json.dumps(design.to_dict()))) == design
    assert len(design.roles) == len(design.names)
    assert all(isinstance(sentence, str) for sentence in design.definitions)


@FUZZ
@given(GRAMMATICAL, st.integers(0, 11))
def test_any_expression_is_refused_or_treats_each_row_alone(text, row):
    try:
        whole = evaluate_leniently(parse_expression(text), GAPS, "data.csv")
    except InputError:
        return
    assert whole.values.dtype.name in ("float64", "category", "datetime64[us]")
    assert whole.values[whole.undefined].isna().all()
    assert whole.values.dtype != float or not np.isinf(whole.values).any()
    if whole.undefined.any():
        with pytest.raises(InputError, match="row"):
            whole.refuse_undefined()
    alone = evaluate_leniently(parse_expression(text), GAPS[row : row + 1], "data.csv")
    assert alone.undefined[0] == whole.undefined[row]
    assert str(alone.values[row]) == str(whole.values[row])
    assert evaluate_leniently(parse_expression(text), GAPS[:0], "data.csv").values.empty
