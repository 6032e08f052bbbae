"""calculator.html: one offline file in which a fixed script reads the study's models as data."""

import base64
import hashlib
from dataclasses import dataclass
from importlib.resources import files
from pathlib import Path

from reportgen.prose.speaker import Prose
from reportgen.report.typeface import printable
from reportgen.report.writers.export.calculator.expressions import NotCarried
from reportgen.report.writers.export.calculator.form import Form, form_of
from reportgen.report.writers.templating import environment
from reportgen.results.tables import Results

_CHECKS = ("complete_case", "update")  # the roles of models that only say something about another


@dataclass(frozen=True)
class Calculator:
    page: bytes | None  # None where it carries no model
    omissions: list[str]  # a sentence for each model that it cannot carry


def calculator(results: Results, templates: Path | None = None) -> Calculator:
    """`templates` is the house's folder, which may reword the page but not change it."""
    prose = Prose(results, templates)
    forms = []
    omissions = []
    for model in results.models:
        if model.role in _CHECKS:
            continue
        try:
            forms.append(form_of(prose, model))
        except NotCarried as error:
            omissions.append(prose.plain(f"calculator.not_carried.{error.cause}", model=model.name, part=error.part))
    return Calculator(_page(prose, forms) if forms else None, omissions)


def _page(prose: Prose, forms: list[Form]) -> bytes:
    folder = files("reportgen.templates") / "calculator"
    script = (folder / "script.js").read_text(encoding="utf-8")
    style = (folder / "style.css").read_text(encoding="utf-8")
    provenance = prose.results.provenance
    template = environment(None).get_template("calculator/page.html")
    page = template.render(
        kind=prose.plain("calculator.kind"),
        no_script=prose.plain("calculator.no_script"),
        chooser=prose.plain("calculator.model"),
        heading=prose.plain("calculator.result"),
        unreadable_number=prose.plain("calculator.unreadable_number"),
        unreadable_date=prose.plain("calculator.unreadable_date"),
        states={state: prose.plain(f"calculator.state.{state}") for state in ("empty", "unreadable", "undefined")},
        language=prose.plain("furniture.language"),
        title=prose.plain("calculator.title"),
        source=prose.plain("calculator.source", code=provenance.run_code, date=provenance.date),
        forms=forms,
        shows_model=len(prose.results.own_models) > 1 or len(forms) > 1,
        programs=[form.program for form in forms],
        script=script,
        script_hash=_allowed(script),
        style=style,
        style_hash=_allowed(style),
    )
    return printable(page).encode()


def _allowed(text: str) -> str:
    """How a Content-Security-Policy names one script or style."""
    return "sha256-" + base64.b64encode(hashlib.sha256(text.encode()).digest()).decode()
