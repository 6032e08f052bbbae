"""The finished analysis, as Python users hold it."""

from __future__ import annotations

import datetime
import html
import logging
import os
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, fields
from functools import partial
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING

from reportgen.cached import cached
from reportgen.errors import InputError, listing, nearest, speaking
from reportgen.processes import second
from reportgen.progress import showing, stage
from reportgen.report import writers
from reportgen.report.writers import output
from reportgen.results.json import RESULTS_NAME, Carried, carried_files
from reportgen.results.tables import NOT_STORED, ROW_TYPES, Results
from reportgen.study.data import DateOrder
from reportgen.study.inputs import Inputs
from reportgen.study.schema import Study, Style

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

    from reportgen.models.stored import StoredModel
    from reportgen.report.document import Document


_LOG = logging.getLogger("reportgen")  # unless a program says otherwise, its warnings go to standard error
_TABLES = {name: kind for name, kind in ROW_TYPES.items() if name not in NOT_STORED}


def check_outputs(
    study: Study, inputs: Inputs, paths: Iterable[Path], export: Path | None = None, others: Iterable[Path] = ()
) -> None:
    """Refuse, before any work, what could not be written."""
    paths = list(paths)
    output.check_targets(paths, inputs.paths(study), others)
    if export:
        output.check_export(export)
    if templates := inputs.templates(study):
        from reportgen.prose.rewording import check_rewording

        check_rewording(templates)
    suffixes = {path.suffix.lower() for path in paths}
    if suffixes - {".json"} and study.style != Style():
        from reportgen.report.writers.house import load_house

        load_house(study.style, inputs.folder)


def check_printing(paths: Iterable[Path]) -> None:
    """Refuse, before any work, a PDF that this computer cannot make."""
    if any(path.suffix.lower() == ".pdf" for path in paths):
        from reportgen.report.writers.pdf import require_pango

        second.call(require_pango, meanwhile=partial(import_module, "reportgen.pipeline"))


@dataclass(frozen=True, repr=False)
class Report:
    """Each table of results.json is an attribute that holds a DataFrame: `measures`, `samples`, `coefficients`,
    `tests`, `findings`, `differences`, `criteria` and the others."""

    results: Results
    study: Study
    inputs: Inputs
    objects: Mapping[str, StoredModel] = field(default_factory=dict)  # the Python objects among its models
    carried: Mapping[str, bytes] | None = None  # the files that it was loaded from, which are saved again as they are
    restated: Results | None = None  # those of an earlier format, with the findings that are printed today
    shows_progress: bool = False

    def __getattr__(self, name: str) -> pd.DataFrame:
        if name not in _TABLES:
            raise AttributeError(f"A report has no attribute {name!r}.")
        import pandas as pd

        return pd.DataFrame(map(vars, self.results.table(name)), columns=[each.name for each in fields(_TABLES[name])])

    def __dir__(self) -> list[str]:
        return [*super().__dir__(), *_TABLES]

    @property
    def criteria_met(self) -> bool:
        return all(each.met for each in self.results.criteria)

    @property
    def table_names(self) -> list[str]:
        """Those that `table` takes, in the order of the report."""
        return [each.key for each in self._document.tables]

    def table(self, name: str) -> pd.DataFrame:
        """A table as it is printed: its cells are text. `attrs` holds its caption and notes."""
        from reportgen.report.writers.frame import table_frame

        tables = {each.key: each for each in self._document.tables}
        if name not in tables:
            raise InputError(
                f'The report has no table "{name}"{nearest(name, tables)}: choose from {listing(tables, len(tables))}.'
            )
        return table_frame(self._document, tables[name])

    @property
    def figure_names(self) -> list[str]:
        """Those that `figure` takes: the kinds that the first model has, then the report's other figures."""
        from reportgen.prose.speaker import Prose
        from reportgen.report.figures import names_of

        kinds = names_of(Prose(self.results, self._templates), self.results.models[0].name)
        return list(dict.fromkeys([*kinds, *(each.key for each in self._document.figures)]))

    def figure(
        self, name: str, model: str | None = None, sample: str | None = None, *, ax: Axes | None = None
    ) -> Figure:
        """By default, of the first model and the evidence that page one leads with.

        With `ax` it is drawn there, and the figure that holds `ax` is returned.
        """
        from reportgen.report.figures import KINDS, draw
        from reportgen.report.figures.canvas import draw_on

        plot: Callable[[], Figure] = partial(draw, self.results, name, model, sample, self._templates)
        if name not in KINDS and model is None and sample is None:
            plot = next((each.draw for each in self._document.figures if each.key == name), plot)
        if ax is None:
            return plot()
        draw_on(ax, plot)
        return ax.figure.figure

    def predict(
        self,
        data: object,
        model: str | None = None,
        *,
        dates: DateOrder | None = None,
        latest_year: int | None = None,
        date_origins: Mapping[str, str | datetime.date] | None = None,
    ) -> pd.Series | pd.DataFrame:
        """Each row's prediction by the first model, or the one named; with several horizons, a column for each.

        The table needs no outcome, and is prepared as the study's data were. A row that cannot be predicted gets NaN,
        and the cause is logged. The keywords say how this table writes its dates, as they do in `fit`.
        """
        from reportgen.frames import as_frame, has_labels
        from reportgen.predicting.new_rows import predict_rows
        from reportgen.report.predictions import doubt_lines
        from reportgen.report.terminal import printable

        frame = as_frame(data)
        if frame is None:
            raise InputError(
                f"The data are of the type {type(data).__name__}: pass a table of pandas, polars or Arrow."
            )
        settings = {"dates": dates, "latest_year": latest_year, "date_origins": date_origins}
        with speaking("python"), showing(self.shows_progress):
            results = self._render(".json")
            predicted = predict_rows(
                results, frame, where="the report", model=model, settings=settings, objects=self.objects
            )
            for sentence in doubt_lines(predicted):
                _LOG.warning(printable(sentence))
        table = predicted.table.reindex(range(1, len(frame) + 1)).reset_index(drop=True)
        if has_labels(data):
            table.index = frame.index
        return table.squeeze(axis="columns")

    def save(self, *paths: str | os.PathLike[str], export: str | os.PathLike[str] | None = None) -> None:
        """The suffix picks the format: .html, .pdf, .docx or .json. `export` is a folder for a journal's package."""
        targets = [Path(path) for path in paths]
        folder = None if export is None else Path(export)
        check_outputs(self.study, self.inputs, targets, folder)
        check_printing(targets)
        output.write_all(self.files(targets, folder))

    def files(self, paths: Iterable[Path], export: Path | None) -> dict[Path, bytes]:
        with showing(self.shows_progress):
            files = {path: self._render(path.suffix.lower()) for path in paths}
            if export:
                files |= self._package(export)
        return files

    @stage("exporting")
    def _package(self, folder: Path) -> dict[Path, bytes]:
        from reportgen.report.terminal import printable
        from reportgen.report.writers.export import export_files
        from reportgen.report.writers.export.calculator import calculator

        made = calculator(self.results, self._templates)
        package = {folder / name: content for name, content in export_files(self._document, made.page).items()}
        output.check_export(folder, self.inputs.paths(self.study), package)
        for sentence in made.omissions:
            _LOG.warning(printable(sentence))
        return package

    @property
    def _templates(self) -> Path | None:
        return self.inputs.templates(self.study)

    @cached
    def _document(self) -> Document:
        from reportgen.report.building import build_document

        return build_document(self.restated or self.results, self._templates)

    def _render(self, suffix: str) -> bytes:
        if suffix == ".json":
            return self._carried.files[RESULTS_NAME]
        with stage(f"writing the {suffix[1:].upper()}"):
            return writers.render(suffix, self._carried, self._document, self.study.style, self.inputs.folder)

    @cached
    def _carried(self) -> Carried:
        return Carried(dict(self.carried or carried_files(self.results)), self.results.provenance)

    def __repr__(self) -> str:
        from reportgen.report.terminal import summary

        return summary(self.restated or self.results, self._templates)

    def _repr_html_(self) -> str:
        """In a frame, so that the report's style and the notebook's leave each other alone."""
        page = html.escape(self._render(".html").decode())
        return f'<iframe title="Validation report" srcdoc="{page}" style="width:100%;height:48rem;border:0"></iframe>'
