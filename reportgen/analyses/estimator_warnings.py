"""What users' own estimators warned of, wherever they ran."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import TypeVar

from reportgen.listening import Heard, keeping_log
from reportgen.results.judgements import Finding
from reportgen.validation.workers import Workers

T = TypeVar("T")


@dataclass(frozen=True)
class ListeningWorkers(Workers):
    """They bring back what each task heard, from another thread, process or machine."""

    heard: list[Heard] = field(default_factory=list)

    def map(
        self, task: Callable[[range], T], items: Sequence[range], label: str, rows: int, processes: bool = False
    ) -> Iterator[T]:
        for result, heard in super().map(partial(_with_log, task), items, label, rows, processes):
            self.heard.extend(heard)
            yield result


def _with_log(task: Callable[[range], T], item: range) -> tuple[T, list[Heard]]:
    with keeping_log() as log:
        return task(item), log


def warning_findings(in_model: Sequence[Heard], in_refits: Sequence[Heard]) -> Iterator[Finding]:
    """One for each model and category of warning."""
    seen = set()
    for case, log in (("model", in_model), ("refits", in_refits)):
        for heard in log:
            if (heard.model, heard.category) not in seen:
                seen.add((heard.model, heard.category))
                values = {"case": case, "category": heard.category, "message": heard.message}
                yield Finding(code="estimator_warning", severity="warning", model=heard.model, values=values)
