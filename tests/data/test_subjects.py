"""Who the subjects are, which rows they have, and what must never be printed of them."""

import numpy as np
import pandas as pd
import pyreadstat
import pytest
import statsmodels.formula.api as smf
from clinic import NO_RESAMPLING, clinic, codes, coefficients, value

import reportgen
from reportgen import InputError
from reportgen.data.needs import Needs
from reportgen.data.respelling import spelt_alike
from reportgen.data.table import DataTable

DATA = clinic()
FORMULA = "died ~ age + sex"
ROW = DATA.index.to_numpy()


def fit(frame, formula=FORMULA, **given):
    return reportgen.fit(frame, formula, **NO_RESAMPLING | given)


def score(frame, **given):
    return reportgen.score(frame, outcome="died", prediction="risk", **given)


def assert_right(report, frame=DATA, formula=FORMULA):
    assert value(report, "apparent", "log_likelihood") == pytest.approx(smf.logit(formula, frame).fit(disp=False).llf)


SITES = DATA.assign(site=np.array(["a", "b", "c"])[ROW // 100], patient=ROW % 100 // 2)


@pytest.mark.parametrize("role", [{"cluster": "site"}, {"subgroups": "site"}, {}])
def test_ids_that_each_site_numbers_anew(role):
    with pytest.raises(InputError, match=r'"patient" occur at more than one "site".*id_within="site"'):
        score(SITES, id="patient", **role)
    within = score(SITES, id="patient", id_within="site", **role)
    unique = score(SITES.assign(patient=ROW // 2), id="patient", **role)
    assert within.samples.subjects[0] == 150
    pd.testing.assert_frame_equal(within.measures, unique.measures)
    assert score(SITES, id="patient", as_is="patient", **role).samples.subjects[0] == 50


def test_a_cluster_of_any_name_may_number_its_ids_anew():
    with pytest.raises(InputError, match='id_within="ward"'):
        score(DATA.assign(patient=DATA.groupby("ward").cumcount()), id="patient", cluster="ward")


def test_a_row_without_its_site_has_no_known_subject():
    report = score(SITES.assign(site=SITES.site.where(ROW >= 4)), id="patient", id_within="site")
    assert (report.samples.used[0], report.samples.subjects[0]) == (296, 148)


def test_a_few_subjects_at_two_sites_are_only_doubted():
    frame = SITES.assign(patient=np.where(ROW == 299, 0, ROW // 2))
    report = score(frame, id="patient", cluster="site")
    [text] = report.findings.query("code == 'doubtful_input'").text
    assert '1 value of the id "patient" occurs at more than one "site"' in text


def test_sites_of_one_body_are_ordinary():
    teeth = DATA.assign(patient=ROW // 3, site=ROW % 3, age=DATA.age[ROW // 3].to_numpy())
    report = fit(teeth, id="patient", subgroups="site")
    assert (report.samples.subjects[0], "doubtful_input" in codes(report)) == (100, False)


def redcap(column, first, second):
    visits = DATA.assign(**{column: first}, died=np.nan), DATA[["died"]].assign(**{column: second})
    return pd.concat(visits).rename_axis("record_id").reset_index()


@pytest.mark.parametrize("missing", ["complete-case", "impute"])
@pytest.mark.parametrize(
    "form", [("redcap_event_name", "baseline_arm_1", "day_30_arm_1"), ("redcap_repeat_instrument", None, "follow_up")]
)
def test_a_redcap_record_spread_over_rows(form, missing):
    with pytest.raises(InputError, match=f'REDCap record over rows, one for each "{form[0]}"'):
        fit(redcap(*form), missing=missing)
    assert_right(fit(redcap(*form).groupby("record_id").first(), missing=missing))


def test_redcap_rows_that_are_whole_are_ordinary():
    visits = DATA.assign(redcap_event_name=np.where(ROW % 2, "baseline", "day_30"))
    assert_right(fit(visits))
    medicines = pd.DataFrame({"redcap_repeat_instrument": ["medicines"] * 500})
    assert_right(fit(pd.concat([DATA, medicines], ignore_index=True)))


def test_redcap_rows_that_are_said_to_stand_alone():
    frame = DATA.assign(redcap_event_name=np.where(ROW < 100, "arm_1", "arm_2"), age=DATA.age.where(ROW < 100))
    with pytest.raises(InputError, match=r'as_is=\["redcap_event_name"\]'):
        fit(frame)
    assert_right(fit(frame, as_is="redcap_event_name"), DATA[:100])


def test_a_predictor_that_a_sample_never_measured(tmp_path):
    gaps = DATA.assign(age=DATA.age.where(ROW % 9 > 0))
    other = clinic(150, 1).assign(age=np.nan)
    with pytest.raises(InputError, match=r'"age" has no value.*the sample "Basel"'):
        fit(gaps, missing="impute", external={"Basel": other})
    with pytest.raises(InputError, match="nothing can be learnt"):
        fit(other, missing="impute", as_is="age")
    fit(gaps, missing="impute").save(tmp_path / "r.json")
    with pytest.raises(InputError, match='"age" has no value'):
        reportgen.score(other, outcome="died", results=tmp_path / "r.json")

    risks = smf.logit("died ~ sex", DATA).fit(disp=False).predict(other)
    without = fit(gaps, "died ~ sex", missing="impute", external={"Basel": other})
    assert value(without, "Basel", "brier") == pytest.approx(np.mean((risks - other.died) ** 2))
    # With age imputed from sex alone, the model ranks as sex does.
    as_used = reportgen.score(other, outcome="died", results=tmp_path / "r.json", as_is="age")
    assert value(as_used, "validation", "c") == pytest.approx(value(without, "Basel", "c"))


SHUFFLED = np.random.default_rng(0).permutation(300)
IDENTIFIERS = [
    ("n", ROW + 1),
    ("n", SHUFFLED + 5000),
    ("n", np.cumsum(SHUFFLED + 1)),
    ("n", 4_000_003 + SHUFFLED * 7919),
    ("n", 4_000_003 + SHUFFLED // 3 * 7919),
    ("n", ROW // 3 + 1),
    ("n", ROW % 50),
    ("n", [f"P{each:03}" for each in SHUFFLED // 4]),
    ("patient_id", SHUFFLED // 25 * 13),
    ("USUBJID", [f"X{each}" for each in SHUFFLED // 25]),
]


@pytest.mark.parametrize(("name", "values"), IDENTIFIERS)
def test_the_dot_does_not_take_in_an_identifier(name, values):
    frame = DATA[["died", "age", "sex"]].assign(**{name: values})
    with pytest.raises(InputError, match=f'"." of the formula takes in column "{name}"'):
        fit(frame, "died ~ .")
    assert_right(fit(frame, f"died ~ . - {name}"))
    assert_right(fit(frame, "died ~ .", id=name))


def test_a_running_number_may_be_a_predictor():
    frame = DATA[["died", "age", "sex"]].assign(day=ROW)
    assert_right(fit(frame, "died ~ . + day"), frame, f"{FORMULA} + day")
    assert_right(fit(frame, "died ~ .", as_is="day"), frame, f"{FORMULA} + day")


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("order", ["died", "years", "nodes"])
def test_the_dot_takes_in_ordinary_whole_numbers(seed, order):
    random = np.random.default_rng(seed)
    frame = DATA[["died", "ward"]].assign(
        years=DATA.age.round(),
        nodes=random.negative_binomial(1, 0.15, 300),
        income=random.lognormal(11, 0.7, 300).round(),
        platelets=random.integers(150, 450, 300) * 1000,
    )
    assert len(coefficients(fit(frame.sort_values(order), "died ~ ."))) == 7


def visits(subjects):
    who = ROW % subjects
    return DATA.assign(patient=who, person=[f"SECRET {chr(65 + each % 26)}{each}" for each in who], number=7001 + who)


@pytest.mark.parametrize("subjects", [6, 60])
@pytest.mark.parametrize(
    "use",
    [
        {"formula": "died ~ age + person", "method": "ridge"},
        {"formula": "died ~ age + factor(number)"},
        {"subgroups": "person"},
        {"cluster": "number"},
    ],
)
def test_a_second_identifier_is_refused_without_its_values(subjects, use):
    with pytest.raises(InputError, match=f"has {subjects} values for {subjects} subjects") as refusal:
        fit(visits(subjects), id="patient", **use)
    assert "SECRET" not in str(refusal.value)
    assert "700" not in str(refusal.value)


def test_as_is_cannot_have_many_names_printed():
    with pytest.raises(InputError, match="would print who they are"):
        fit(visits(60), id="patient", subgroups="person", as_is="person")


def test_names_on_several_rows_are_no_factor_even_without_an_id():
    frame = visits(20).rename(columns={"person": "Surname"})
    with pytest.raises(InputError, match="seems to identify people"):
        fit(frame, "died ~ age + Surname")
    assert_right(fit(frame, "died ~ age + Surname", as_is="Surname"), frame, "died ~ age + Surname")


def test_table_1_leaves_out_names_that_a_model_made_elsewhere_reads():
    equation = "0.01*age + (person == 'SECRET A0')"
    report = reportgen.score(visits(60), outcome="died", equation=equation, id="patient")
    assert set(report.characteristics.column) == {"age"}


@pytest.mark.parametrize(("name", "values"), [("MRN", ROW // 15), ("k", 4_000_003 + ROW // 10 * 7919)])
def test_record_numbers_are_no_clusters(name, values):
    frame = DATA.assign(**{name: values})
    with pytest.raises(InputError, match="seems to identify people"):
        score(frame, cluster=name)
    assert score(frame, id=name).samples.subjects[0] == len(set(values))
    assert "pooled" in set(score(frame, cluster=name, as_is=name).measures.group)


def test_numbered_hospitals_are_clusters():
    assert "hospital_id=3" in set(score(DATA.assign(hospital_id=ROW // 25), cluster="hospital_id").measures.group)


def test_rows_in_no_group_are_counted_and_kept():
    frame = SITES.assign(ward=DATA.ward.where(ROW >= 7), site=SITES.site.where(ROW < 295))
    report = fit(frame, subgroups=["ward", "sex"], cluster="site")
    counted = report.missing[["column", "missing", "dropped", "groups_only"]].to_numpy().tolist()
    assert counted == [["ward", 7, 0, True], ["site", 5, 0, True]]
    assert_right(report)


def test_an_unknown_column_in_as_is():
    with pytest.raises(InputError, match=r'"wart".*did you mean "ward".*`as_is`'):
        fit(DATA, as_is="wart")


def table(levels, **more):
    return DataTable(name="file", sha256="", frame=pd.DataFrame({"gene": pd.Categorical(levels)}), **more)


def levels_of(tables: dict[str, DataTable]):
    return [each.frame.gene.tolist() for each in tables.values()]


def test_levels_as_typed_are_respelt_by_no_file_and_no_stored_model():
    stored = [Needs(columns=["gene"], levels={"gene": ["Aa"]})]
    assert levels_of(spelt_alike({"a": table(["AA"]), "b": table(["aa"])}, stored, [])) == [["Aa"], ["Aa"]]
    as_typed = {"a": table(["AA"], as_is=["gene"]), "b": table(["aa"], as_is=["gene"])}
    assert levels_of(spelt_alike(as_typed, stored, [])) == [["AA"], ["aa"]]


GENES = DATA.assign(gene=np.array(["AA", "Aa", "aa", "NA"])[ROW % 4])


@pytest.mark.parametrize("levels", [["aa"], ["Aa", "NA"], ["AA", "aa"]])
def test_levels_as_typed_keep_their_own_coefficients_in_other_files(tmp_path, levels):
    other = GENES[GENES.gene.isin(levels)]
    risks = smf.logit("died ~ age + gene", GENES).fit(disp=False).predict(other)
    brier = pytest.approx(np.mean((risks - other.died) ** 2))
    report = fit(GENES, "died ~ age + gene", as_is="gene", external={"other": other})
    assert value(report, "other", "brier") == brier
    report.save(tmp_path / "r.json")
    for as_is in ("gene", None):
        later = reportgen.score(other, outcome="died", results=tmp_path / "r.json", as_is=as_is)
        assert value(later, "validation", "brier") == brier


def test_codes_follow_their_respelt_labels(tmp_path):
    tables = {"a": table(["No", "Yes"]), "b": table(["NO", "YES"], codes={"gene": {"NO": 1, "YES": 2}})}
    assert spelt_alike(tables, [], [])["b"].codes == {"gene": {"No": 1, "Yes": 2}}

    coded = DATA.assign(sex=np.where(DATA.sex == "male", 2, 1))
    pyreadstat.write_sav(coded, tmp_path / "b.sav", variable_value_labels={"sex": {1: "FEMALE", 2: "MALE"}})
    report = fit(DATA, external={"b": tmp_path / "b.sav"})
    assert value(report, "b", "brier") == pytest.approx(value(report, "apparent", "brier"))
