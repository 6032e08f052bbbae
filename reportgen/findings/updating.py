"""Whether the closed test chose to update a model."""

from collections.abc import Iterator

from reportgen.findings.judged import evidence
from reportgen.results.analyses import Update
from reportgen.results.judgements import Finding
from reportgen.results.tables import Results


def updates(results: Results) -> Iterator[Finding]:
    for judged in evidence(results):
        for update in judged.rows(Update, chosen=True):
            if update.updated_model:
                yield judged.finding("update_chosen", "note", case=update.step)


RULES = (updates,)
