"""The few words and colours that the writers add to a document, the same in every format."""

from datetime import UTC, datetime
from itertools import accumulate

from reportgen.report.document import Document, Section
from reportgen.report.writers.table_layout import width

# Each marker's word and colour. The word alone carries the meaning.
MARKERS = {
    "serious": ("Serious", "b3261e"),
    "warning": ("Warning", "9a5b00"),
    "note": ("Note", "565f6b"),
    "met": ("Met", "1a6b45"),
    "inconclusive": ("Inconclusive", "9a5b00"),
    "not_met": ("Not met", "b3261e"),
}
SIGN_OFF_HEADINGS = ("Name", "Signature", "Date")
_RUNNING_TITLE_WIDTH = 95  # digits
_MONTHS = "January February March April May June July August September October November December"  # in any locale


def moment(document: Document) -> datetime:
    """The time stamp of everything inside a file."""
    return datetime.fromisoformat(document.date).replace(tzinfo=UTC)


def long_date(document: Document) -> str:
    day = moment(document)
    return f"{day.day} {_MONTHS.split()[day.month - 1]} {day.year}"


def running_title(document: Document) -> str:
    """One line, cut short where it would overrun."""
    title = " ".join(document.running_title.split())
    fitting = sum(used <= _RUNNING_TITLE_WIDTH for used in accumulate(map(width, title)))
    return title if fitting == len(title) else title[:fitting].rstrip() + "…"


def section_number(document: Document, section: Section) -> str:
    """'4.1', 'Appendix B' or, for an unnumbered section, nothing."""
    label = document.labels.get(section.key)
    if label is None:
        return ""
    return str(label) if label.number.isalpha() else label.number
