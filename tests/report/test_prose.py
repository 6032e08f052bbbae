"""The sentences of templates/prose: their keys, a house's rewording, and users' text."""

import ast
import re
import zipfile
from dataclasses import replace
from pathlib import Path

import pypdf
import pytest
from report.studies import document, report, subjects

import reportgen
from reportgen import InputError
from reportgen.finished import check_outputs
from reportgen.prose import book
from reportgen.prose.rewording import check_rewording
from reportgen.prose.speaker import Prose
from reportgen.prose.text import Strong
from reportgen.report.building import build_document
from reportgen.report.document import texts
from reportgen.report.terminal import summary
from reportgen.results.judgements import Finding
from reportgen.results.outcome import Definition
from reportgen.study.inputs import Inputs
from reportgen.study.schema import Style

PACKAGE = Path(reportgen.__file__).parent
SENTENCES = [(key, each.source) for key, each in book.built_in().items()]
KEYS = {key for key, _ in SENTENCES if not key.startswith(("findings.", "qualification."))}  # not the report's
TOPICS = "|".join({key.partition(".")[0] for key in KEYS})
KEY = re.compile(rf"({TOPICS})\.(?!(json|txt|md|docx|tex|html|toml|toml.jinja)$)[\w.*-]*")


def strings(node):
    """Those in the code, with * for what an f-string fills in."""
    if isinstance(node, ast.JoinedStr):
        yield "".join(part.value if isinstance(part, ast.Constant) else "*" for part in node.values)
    elif isinstance(node, ast.Constant) and isinstance(node.value, str):
        yield node.value + "*" if node.value.endswith(".") else node.value
    else:
        for child in ast.iter_child_nodes(node):
            yield from strings(child)


def asked_for():
    """Each key, or pattern of keys, that the code or another sentence names, with the keys that it matches."""
    files = [path for folder in ("report", "prose") for path in (PACKAGE / folder).rglob("*.py")]
    named = {text for path in files for text in strings(ast.parse(path.read_text(encoding="utf-8")))}
    named |= {key for _, source in SENTENCES for key in re.findall(r"(?:say\(|key=)['\"]([\w.]+)['\"][,)]", source)}
    patterns = {text: re.escape(text).replace(r"\*", r"[\w-]+") for text in named if KEY.fullmatch(text)}
    return {text: {key for key in KEYS if re.fullmatch(pattern, key)} for text, pattern in patterns.items()}


def test_every_key_that_the_code_uses_exists():
    assert {text for text, keys in asked_for().items() if not keys} == set()


def test_every_key_is_used():
    assert KEYS - set().union(*asked_for().values()) == set()


def test_every_source_is_cited_and_every_citation_has_a_source():
    calls = (call for _, source in SENTENCES for call in re.findall(r"cite\((.*?)\)", source))
    cited = {name for call in calls for name in re.findall(r"\w+", call)}
    assert cited == {key.split(".")[1] for key in KEYS if key.startswith("sources.")}


def house(folder, wording, name="prose/house.toml"):
    path = folder / "templates" / name
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(wording, encoding="utf-8")
    return folder / "templates"


def test_a_house_can_copy_the_built_in_sentences_as_they_are(tmp_path):
    built_in = book.built_in_folder()
    for path in built_in.rglob("*.toml"):
        templates = house(tmp_path, path.read_text(encoding="utf-8"), f"prose/{path.relative_to(built_in)}")
    check_rewording(templates)
    assert words(build_document(report("survival").results, templates)) == words(document("survival"))


def words(built):
    return " ".join(built.plain(text) for block in built.blocks for text in texts(block))


REWORDED = """
narrative.participants.analysed = "We analysed {{ used }} borrowers."
measures.c.label = "Concordance"
figures.roc.y = "Hit rate"
terminal.model = "Scorecard {{ model }}"
furniture.label.table = "Exhibit"
"""


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("house")
    subjects().to_csv(folder / "data.csv", index=False)
    house(folder, REWORDED)
    return folder


def fitted(folder, **style):
    return reportgen.fit(folder / "data.csv", "died ~ age + marker", bootstrap=0, folds=3, jobs=1, **style)


def test_a_rewording_reaches_every_format_with_the_same_run_code(folder, tmp_path):
    reworded = fitted(folder, templates=folder / "templates")
    reworded.save(*(tmp_path / f"report.{suffix}" for suffix in ("html", "pdf", "docx")), export=tmp_path / "export")
    word = zipfile.ZipFile(tmp_path / "report.docx").read("word/document.xml").decode()
    printed = {
        "html": (tmp_path / "report.html").read_text(encoding="utf-8"),
        "pdf": " ".join(page.extract_text() for page in pypdf.PdfReader(tmp_path / "report.pdf").pages),
        "docx": re.sub("<[^>]+>", "", word),
        "export": " ".join(path.read_text(encoding="utf-8") for path in (tmp_path / "export").rglob("*.txt")),
    }
    for text in printed.values():
        assert "We analysed 400 borrowers." in text
        assert "were analysed (" not in text
        assert "Exhibit 2" in " ".join(text.split())
    assert reworded.figure("roc").axes[0].get_ylabel() == "Hit rate"
    assert "Scorecard model" in repr(reworded)
    assert "Concordance" in repr(reworded)
    assert reworded.results.provenance.run_code == fitted(folder).results.provenance.run_code


def test_a_rewording_for_one_type_of_outcome_leaves_the_others(tmp_path):
    templates = house(tmp_path, 'data.heading = "The cohort"', "prose/outcomes/survival.toml")
    assert build_document(report("survival").results, templates).sections[0].heading == "The cohort"
    assert build_document(report("plain").results, templates).sections[0].heading == "Data"


def test_a_house_can_cite_a_work_of_its_own(tmp_path):
    wording = """
    methods.intervals.level = "Intervals follow our manual.{{ cite('manual') }}"
    sources.manual = { work = "Model risk unit.", journal = "Validation manual", issue = "2026" }
    """
    assert "manual" in build_document(report("plain").results, house(tmp_path, wording)).citations


@pytest.mark.parametrize(
    ("wording", "message"),
    [
        ('data.headng = "x"', r'"data.headng", but no sentence has that key \(did you mean "data.heading"'),
        ("data.heading = The data", '"prose/house.toml" is not valid TOML'),
        ("data.heading = 3", "must be text"),
        ('data.heading = "{% if %}"', '"data.heading" in "prose/house.toml" failed'),
        ('data.heading = "{{ horizon | shout }}"', "No filter named 'shout'"),
        ('narrative.size = "{{ subjetcs }}"', r'no value "subjetcs" \(did you mean "subjects"'),
    ],
)
def test_a_faulty_rewording_is_refused_before_any_work(wording, message, tmp_path):
    house(tmp_path, wording)
    study = report("plain").study.model_copy(update={"style": Style(templates="templates")})
    with pytest.raises(InputError, match=message):
        check_outputs(study, Inputs(tmp_path), [tmp_path / "results.json"])


@pytest.mark.parametrize(
    ("sentence", "message"),
    [
        ("See {{ ref('external') }}.", 'refers to "external", but this report has no'),
        ("So it is.{{ cite('nobody') }}", r"under \[sources.nobody\]"),
        ("{{ outcome.colour }}", '"limitations.data" in "prose/house.toml" failed'),
        ("{{ outcome.__class__ }}", "is unsafe"),
    ],
)
def test_a_sentence_that_fails_for_this_report_is_refused(sentence, message, tmp_path):
    with pytest.raises(InputError, match=message):
        build_document(report("plain").results, house(tmp_path, f'limitations.data = "{sentence}"'))


def test_users_text_is_never_read_as_a_template_or_as_markup(folder, tmp_path):
    typed = "{{ 7*7 }} <b>{% raw %}"
    made = fitted(folder, name=typed, compare=["ridge"], labels={"age": typed, "died": typed})
    made.save(tmp_path / "report.html")
    page = (tmp_path / "report.html").read_text(encoding="utf-8")
    assert "The outcome was {{ 7*7 }} &lt;b&gt;{% raw %}." in page
    assert "7*7 }} <b>" not in page
    assert f"{typed} (95% intervals)" in repr(made)
    assert Prose(made.results).say("front.criteria_alone", heading=typed)[0] == Strong(typed)


def test_a_new_type_of_outcome_needs_only_its_own_wording(tmp_path):
    results = report("continuous").results
    traits = replace(results.outcome.traits, wording=("continuous", "count"))
    counts = replace(
        results, outcome=replace(results.outcome, type="count", link="log", ratio="Rate ratio", traits=traits)
    )
    wording = """
    describing.regression = "Poisson regression"
    equation.sum = "LP = {{ terms }}"
    equation.prediction = "expected count = exp(LP)"
    figures.predicted = "Predicted count"
    """
    built = build_document(counts, house(tmp_path, wording, "prose/outcomes/count.toml"))
    said = words(built)
    assert "A Poisson regression on" in said
    assert "expected count = exp(LP)" in said
    assert "Rate ratios, with 95%" in said
    assert not re.search(r"a risk of|[Pp]redicted risk|[Cc]ut-off|ROC", said)
    assert built.figures[0].drawn.axes[0].get_xlabel() == "Predicted count"


def test_a_new_measure_needs_no_wording():
    results = report("plain").results
    definition = Definition(name="hit", label="Hit index", meaning="A new measure.", role="overall", digits=2)
    rows = [replace(row, name="hit") for row in results.measures if row.name == "brier"]
    built = build_document(results.plus([definition, *rows]))
    [table] = [each for each in built.tables if each.key == "internal-performance"]
    assert table.rows[-1][0] == "Hit index"
    assert "A new measure." in words(built)


def test_the_terminal_prints_every_doubt_about_the_input():
    serious = [Finding(code=f"fault_{n}", severity="serious", text=f"Fault {n}.") for n in range(6)]
    doubts = [Finding(code="doubtful_input", severity="warning", text=f"Doubt {n}.") for n in range(7)]
    note = Finding(code="file_read", severity="note", text="A note.")
    printed = summary(replace(report("plain").results, findings=(*serious, *doubts, note)))
    assert all(each.text in printed for each in serious + doubts)
    assert "… and 1 more in the report." in printed
