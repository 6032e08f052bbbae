import pandas as pd
import pytest
from formula.equations import equation_values

from reportgen.errors import InputError

FRAME = pd.DataFrame(
    {"x": [0.0, 4.0], "sex": pd.Categorical(["Female", "Male"]), "ill": pd.Categorical(["TRUE", "FALSE"])}
)


def sample(levels):
    return pd.DataFrame({"f": pd.Categorical(levels)})


def values(equation, frame=FRAME, others=()):
    return equation_values(equation, frame, "data.csv", others).tolist()


@pytest.mark.parametrize(
    ("equation", "expected"),
    [
        ("-2^2", [-4, -4]),
        ("2^3**2 - 8/4/2 - 1 - 1", [509, 509]),
        ("−1e-3 × x + .5", [0.5, 0.496]),
        ("!x > 1", [1, 0]),
        ("TRUE | FALSE & x == 1", [1, 1]),
        ("(x ≥ 4) + (x > 1) + (x != 4)", [1, 2]),
        ("min(x, 1) + max(x, 2, 3)", [3, 5]),
        ("ifelse(x > 0, log2(x), -1)", [-1, 2]),
        ("x > 0 & log(x) > 1", [0, 1]),
        ("x == 0 | 1 / x > 1", [1, 0]),
        ("2 * (sex == ' male') + (\"FEMALE\" != sex)", [0, 3]),
        ("2 * ill + (ill == TRUE) + (ill == 'yes')", [4, 0]),
        ("x == '4'", [0, 1]),
    ],
)
def test_arithmetic_reads_as_in_r(equation, expected):
    assert values(equation) == pytest.approx(expected)


@pytest.mark.parametrize(
    ("strings", "levels"),
    [
        (["male"], ["female"]),
        (["female"], ["male"]),
        (["yes"], ["no"]),
        (["stage II", "stage III"], ["stage I", "stage II"]),
        (["stage III", "stage IV"], ["stage II", "stage IV"]),
        (["grade 2", "grade 3"], ["grade 1", "grade 2"]),
        (["pT2", "pT3"], ["pT1", "pT2"]),
        (["AB", "B"], ["A", "B"]),
        (["HER2+"], ["HER2-"]),
        (["black", "asian"], ["black", "white"]),
        (["asian", "white"], ["white", "black"]),
    ],
)
def test_a_level_may_be_absent(strings, levels):
    equation = " + ".join(f"(f == '{string}')" for string in strings)
    assert values(equation, sample(levels)) == [level in strings for level in levels]


@pytest.mark.parametrize(
    ("strings", "levels"),
    [
        (["mael"], ["female", "male"]),
        (["male"], ["F", "M"]),
        (["male"], ["M"]),
        (["male"], ["femme", "homme"]),
        (["curent", "former"], ["current", "former", "never"]),
        (["ex smoker", "smoker"], ["ex-smoker", "smoker"]),
        (["stge II", "stage I"], ["stage I", "stage II"]),
    ],
)
def test_a_misspelt_level_is_refused(strings, levels):
    with pytest.raises(InputError, match="which it never holds"):
        values(" + ".join(f"(f == '{string}')" for string in strings), sample(levels))


def test_another_sample_vouches_for_a_level_only_where_the_coding_is_shared():
    others = [sample(["asian", "white"])]
    assert values("f == 'asian'", sample(["black", "white"]), others) == [0, 0]
    with pytest.raises(InputError, match="which it never holds"):
        values("f == 'asian'", sample(["noir", "blanc"]), others)
    with pytest.raises(InputError, match="which it never holds"):
        values("f == 'male'", sample(["F", "M"]), [sample(["female", "male"])])


@pytest.mark.parametrize(
    ("levels", "expected"),
    [(["AA", "Aa", "aa"], [0, 1, 2]), (["AA", "Aa"], [0, 1]), (["aa"], [2]), (["AA"], [0])],
)
def test_levels_that_differ_only_by_case_stay_apart(levels, expected):
    assert values("(f == 'Aa') + 2*(f == 'aa')", sample(levels)) == expected


def test_another_sample_shows_that_case_counts():
    assert values("f == 'aa'", sample(["AA"]), [sample(["AA", "Aa", "aa"])]) == [0]


def test_case_is_ignored_where_it_tells_nothing_apart():
    assert values("(f == 'male') + (f == 'Male')", sample(["female", "MALE"])) == [0, 2]
    assert values("f == 'other'", sample(["AA", "Aa", "Other"])) == [0, 0, 1]


def test_a_string_that_fits_several_levels_but_for_case_is_refused():
    with pytest.raises(InputError, match="which it never holds"):
        values("f == 'aA'", sample(["AA", "Aa", "aa"]))
