"""The outline for a bank's validation or monitoring of a default model."""

from reportgen.report.outlines import Layout
from reportgen.report.outlines.credit.back_test import back_test_section, grades_beside_page_one
from reportgen.report.outlines.credit.bands import bands_section
from reportgen.report.outlines.credit.glossary import glossary_section
from reportgen.report.outlines.credit.page_one import page_one
from reportgen.report.outlines.credit.ranking import ranking_section
from reportgen.report.outlines.credit.summary import conclusions
from reportgen.report.sections.fits.models import described_models_section
from reportgen.report.sections.monitoring.stability import stability_in_any_study

LAYOUT = Layout(
    sections={
        "model": described_models_section,
        "discrimination": ranking_section,
        "back_test": back_test_section,
        "grades": grades_beside_page_one,
        "risk_bands": bands_section,
        "conclusions": conclusions,
        "glossary": glossary_section,
        "stability": stability_in_any_study,
    },
    page_one={"portfolio": page_one},
)
