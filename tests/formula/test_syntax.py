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
from reportgen.formula.design import Design, learn_design
from reportgen.formula.syntax import parse_formula, quote, split_formula

pytestmark = pytest.mark.filterwarnings("error")
FUZZ = settings(derandomize=True, max_examples=400, deadline=None)
FRAME = pd.DataFrame({"a": np.arange(12.0), "b": np.arange(12.0) % 3 * 1e200, "f": pd.Categorical(["u", "v"] * 6)})


@pytest.mark.parametrize(
    ("text", "sides"),
    [
        ("y ~ a + b", ("y", None, "a + b")),
        (" Surv( t , s )~.", ("s", "t", ".")),
        ("Surv(time = `a, b`, event = `c~d`) ~ `e~f`", ("c~d", "a, b", "`e~f`")),
        ("Surv ~ a", ("Surv", None, "a")),
    ],
)
def test_split(text, sides):
    assert split_formula(text) == sides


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
    code = (
        "import sys, reportgen.formula.syntax as s; s.parse_formula('a'); print({'numpy', 'pandas'} & {*sys.modules})"
    )
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout == "set()\n"


@FUZZ
@given(st.text(min_size=1) | st.sampled_from(["TRUE", ".", "..", ".5", "a\\", "1e3"]))
def test_any_name_can_be_quoted(name):
    assert parse_formula(quote(name)).columns == (name,)
    assert split_formula(f"`y` ~ {quote(name)}") == ("y", None, quote(name))


LEAVES = st.sampled_from(["a", "a", "b", "f", "0", "1", "2", "3", "1e308", "'u'", "TRUE", ".", "`a`", "(f == 'u')"])
FORMS = [f"{{}} {operator} {{}}" for operator in ("+", "-", "*", "/", ":", "^", "==", "<", "&", "|")]
FORMS += ["({})", "-{}", "!{}", "ifelse({}, {}, 1)", "rcs({}, 3)", "poly({}, 2)", "rcs({}, c(1, 2, {}))"]
FORMS += [f"{name}({{}})" for name in ("I", "log", "exp", "mean", "scale", "factor")]
FORMS += [f"{name}({{}}, {{}})" for name in ("log", "scale", "max", "poly", "rcs")]
GRAMMATICAL = st.recursive(LEAVES, lambda each: st.builds(str.format, st.sampled_from(FORMS), each, each), max_leaves=6)


@pytest.mark.parametrize(
    "texts", [GRAMMATICAL, st.text("abf01.e+-*/^:()`'\\,=~ \n") | st.text()], ids=["valid", "noise"]
)
@FUZZ
@given(st.data())
def test_any_text_gives_a_value_or_a_refusal(texts, data):
    text = data.draw(texts)
    with suppress(InputError):
        assert len(split_formula(text)) == 3
    with suppress(InputError):
        assert np.isfinite(equation_values(text, FRAME, "data.csv")).all()
    try:
        design = learn_design(parse_formula(text).expand_dot(list(FRAME)), FRAME, {}, "data.csv")
        matrix = design.matrix(FRAME, "data.csv")
    except InputError:
        return
    assert np.isfinite(matrix).all()
    assert Design.from_dict(design.to_dict()) == design
