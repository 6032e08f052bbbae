"""A document with every kind of block and awkward text, and results to go with it. Its numbers are made up."""

import numpy as np

from reportgen.outcomes import BINARY
from reportgen.prose.text import Cite, Code, Emphasis, Ref, Strong
from reportgen.report import document as d
from reportgen.report import writers
from reportgen.report.figures import style
from reportgen.results.json import Carried, carried_files
from reportgen.results.outcome import OutcomeSummary
from reportgen.results.performance import Estimate, Scatter
from reportgen.results.provenance import Input, Provenance
from reportgen.results.tables import Results

AWKWARD = "<script>alert(1)</script> {{ 7*7 }} $x_1$ url(file.png) Zürich 北京"
TITLE = "Coronary disease in patients referred for angiography"
SAMPLES = ("Hungary", "Zürich", "北京")
STUDY = {
    "title": AWKWARD,
    "data": {"development": {"path": "heart.csv", "sheet": None}},
    "outcome": {"column": "disease"},
    "model": [{"name": "core", "predictors": "age + sex", "method": None}],
}
RESULTS = Results(
    provenance=Provenance(
        study=STUDY,
        study_sha256="a" * 64,
        results_sha256="b" * 64,
        run_code="7F3A-91C2",
        inputs=(Input(role="development", name="heart.csv", sha256="c" * 64),),
        seed=1,
        date="2026-03-09",
        versions={"numpy": "2.0"},
        verifiable=True,
    ),
    outcome=OutcomeSummary(type="binary", traits=BINARY.traits, column="disease", link="logit", headline=("c",)),
    measures=(Estimate(model="core", sample=AWKWARD, name="c", estimate=0.1 + 0.2),),
    scatters=(Scatter(model="core", sample="apparent", name="residuals", x=np.zeros(3), y=np.ones(3)),),
)
PROSE = (
    "The model was fitted by maximum likelihood to all rows with complete data. Optimism was estimated by refitting it"
    " in 500 bootstrap resamples and taking the mean fall in performance from each resample to the original rows."
    " Calibration was judged by the slope, the ratio of observed to expected events and a smooth curve (χ² ≥ 3.84)."
)


@style.styled
def curves(labels=SAMPLES, width=style.HALF_WIDTH, height=78.7):
    figure = style.new_figure(width, height)
    axes = style.add_axes(figure)
    axes.set(xlim=(0, 1), ylim=(0, 1), xlabel="Predicted risk", ylabel="Observed proportion")
    x = np.linspace(0, 1, 60)
    axes.plot([0, 1], [0, 1], color=style.GREY, linewidth=0.5)
    for place, label in enumerate(labels):
        pen = style.pen(place)
        axes.plot(x, x ** (0.4 + 0.35 * place), color=pen.colour, linestyle=pen.line_style, label=style.literal(label))
    axes.scatter(x, x * np.cos(9 * x) ** 2, s=2, alpha=0.5, rasterized=True)
    axes.legend(loc="lower right")
    return figure


def figure(key, draw=curves):
    caption = "Calibration in each external sample. The diagonal marks agreement of predicted and observed risk."
    return d.Figure(key, caption, f'Three curves named "{key}"', draw)


def measures(key, samples, caption="Performance in the external samples, with 95% confidence intervals."):
    cells = {
        "c statistic": d.Number("0.89", "0.84 to 0.92"),
        "Calibration slope": d.Number("0.74", "0.50 to 0.98"),
        "Observed over expected": d.Number("1.12", "0.97 to 1.28"),
        "Scaled Brier score": d.Number("−0.46", "−1.34 to 0.07"),
        "Net benefit at 30%": d.Number("0.253", "0.198 to 0.310"),
    }
    columns = (d.Column("Measure", "left"), *(d.Column(sample) for sample in samples))
    rows = tuple((name, *[cell] * len(samples)) for name, cell in cells.items())
    return d.Table(key, caption, columns, rows, ("A slope under 1 means that predictions are too extreme.",))


def characteristics():
    columns = (
        d.Column("Characteristic", "left"),
        d.Column("Cleveland", spanner="Development"),
        *(d.Column(sample, spanner="External") for sample in SAMPLES[:2]),
        d.Column("p"),
    )
    rows = []
    for group in range(1, 10):
        rows.append(d.RowGroup(f"Chest pain, type {group}"))
        for level, count in (("=cmd|' /C calc'!A0", "1,204"), ("_typical & \\input{x} 50%", "86"), ("none\x01", "7")):
            rows.append((level, *[d.Number(count, "46%")] * 3, d.Number("< 0.001" if count == "7" else "0.45")))
        rows += [d.RowGroup(""), ("Age, years", *[d.Number("54.4", "48.0 to 61.0")] * 3, d.Number("–"))]
    return d.Table("characteristics", "Characteristics of the subjects.", columns, tuple(rows))


def front():
    facts = (
        ("Model", ("Logistic regression on ", Code("age + sex + rcs(chol, 4) + chest_pain + log(oldpeak + 1)"))),
        ("Outcome", "Narrowing of a coronary artery by more than half (disease = yes)"),
        ("Development", "297 of 303 rows used, with 137 events; 6 left out for missing values"),
        ("Evidence", "Three external samples with 617 rows and 370 events"),
    )
    finding = (
        "In Zürich, predictions are too extreme (slope 0.74, 0.50 to 0.98): high risks are overstated and low risks"
        " understated, so the model needs recalibration there."
    )
    markers = ("serious", "serious", "warning", "warning", "note")
    return (
        d.Facts(facts),
        measures("headline", SAMPLES),
        d.FigurePair(figure("calibration"), figure("roc")),
        d.Subheading("Findings"),
        d.Items(tuple(d.Item(finding, marker) for marker in markers)),
    )


def sections():
    cited = d.Paragraph((PROSE, Cite(("second", "first")), " See ", Ref("headline"), " and ", Ref("wide"), "."))
    equation = d.Equation(("logit(p) = −4.21" + " + 0.0312 × age − 1.20 × sex[male]" * 5, "p = 1 / (1 + exp(−logit))"))
    verdicts = d.Items(tuple(d.Item("c ≥ 0.70 in Hungary", each) for each in ("met", "inconclusive", "not_met")))
    wide = figure("wide", lambda: curves(("_first", "$5 to $10", "<b>北京</b>"), style.FULL_WIDTH, 55))
    external = (
        d.Section("five", "Five samples", (cited, measures("stacked", "ABCDE"), figure("alone"))),
        d.Section("twelve", "Twelve samples", (measures("split", [f"Centre {n}" for n in range(1, 13)]), wide)),
    )
    sources = (("first", ("A first source. ", Emphasis("A journal"), " 2020.")), ("second", "A second source."))
    return (
        d.Section("data", "Data", (d.Paragraph((AWKWARD, " ", Strong("Bold"), " text.")), cited, characteristics())),
        d.Section("methods", "Methods", (cited, d.Paragraph(PROSE), equation, d.Items((d.Item(PROSE), d.Item("Two"))))),
        d.Section("external", "External validation", (d.Paragraph(("See ", Ref("glossary"), ".")),), external),
        d.Section("criteria", "Criteria and limitations", (verdicts, d.Paragraph(PROSE, small=True))),
        d.Section("references", "References", (d.References(sources),), numbered=False),
    )


def appendices():
    columns = (d.Column("Item", "left"), d.Column("Topic", "left"), d.Column("Where", "left"))
    checklist = d.Table("checklist", "Checklist.", columns, (("12a", PROSE, Ref("methods")), ("12b", "Short", "")))
    provenance = d.Facts((("heart.csv", Code("c0ffee12" * 8)), ("Calibration slope", PROSE)))
    return (
        d.Section("glossary", "Reporting checklist", (checklist,)),
        d.Section("provenance", "Provenance and sign-off", (provenance, d.SignOff(("Prepared by", "Approved by")))),
    )


def brief(text, *blocks):
    """A document of one paragraph, with this text in every place that takes users' text."""
    section = d.Section("only", text, (d.Paragraph(text), *blocks))
    return d.Document(
        title=text, byline=text, date="2026-03-09", running_title=text, run_code="R1", sections=(section,)
    )


def full():
    return d.Document(
        title=TITLE,
        byline="Cardiology research unit",
        date="2026-03-09",
        running_title=TITLE,
        run_code="7F3A-91C2",
        front=front(),
        sections=sections(),
        appendices=appendices(),
    )


def render(suffix, results, document, style, folder):
    """The file of a document that carries these results."""
    return writers.render(suffix, Carried(carried_files(results), results.provenance), document, style, folder)
