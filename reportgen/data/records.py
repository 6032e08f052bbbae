"""Refuse a file whose rows are not what the study takes them for: each a whole history of a subject that `id` names.

The sign is often in a column that the study does not name. Such a column is read only if its name gives cause.
"""

from collections.abc import Callable, Iterator, Sequence

import numpy as np
import pandas as pd

from reportgen.data import names
from reportgen.data.subjects import subject_labels
from reportgen.data.table import DataTable, Note
from reportgen.errors import InputError, listing, setting
from reportgen.spelling import level_key
from reportgen.study.schema import Study

Glance = Callable[[Sequence[str]], pd.DataFrame]  # further columns of the file, by their names in its header

_REDCAP_COLUMNS = ("redcap_event_name", "redcap_repeat_instrument")
_NEARLY_ALL = 0.98  # leaves room for a few slips in the data
_FEWEST_SHARED_IDS = 5
_FEWEST_IDS = 10  # fewer values are more likely to be groups


def check_records(
    study: Study, table: DataTable, used: Sequence[str], glance: Glance, time_sources: Sequence[str]
) -> list[Note]:
    """Returns the doubts that are too slight for a refusal.

    `used` are the columns that the models read, and `time_sources` those of the file that the time is made from.
    """
    _check_redcap(study, table, used, glance)
    notes = [*_check_ids(study, table, glance), *_undeclared_ids(study, table, used, glance)]
    _check_starts(study, table, glance, time_sources)
    return notes


def _doubtable(study: Study, table: DataTable, is_suspect: Callable[[str], bool]) -> list[str]:
    as_is = set(map(level_key, study.data.as_is))
    return [name for name in table.header if is_suspect(name) and level_key(name) not in as_is]


def _repeats(labels: np.ndarray | None) -> bool:
    return labels is not None and bool((np.bincount(labels[labels >= 0]) > 1).any())


def _check_redcap(study: Study, table: DataTable, used: Sequence[str], glance: Glance) -> None:
    """REDCap gives a record one row for each event or repeated form, blank in the fields of the others."""
    forms = glance(_doubtable(study, table, lambda name: level_key(name) in _REDCAP_COLUMNS))
    dividing = [name for name in forms if forms[name].nunique(dropna=False) > 1]
    if not dividing:
        return
    form = forms.groupby(dividing, observed=True, dropna=False).ngroup()
    has_outcome = table.frame[study.outcome.column].notna()
    for column in table.frame.columns.intersection([*study.outcome.columns, *used]):
        filled = table.frame[column].notna()
        is_elsewhere = ~filled.groupby(form).transform("any")
        if filled.any() and has_outcome.any() and is_elsewhere[has_outcome].mean() >= 0.5:
            raise InputError(
                f"{table.name} spreads a REDCap record over rows, one for each {listing(dividing)}, and "
                f'"{column}" is on other rows than the outcome "{study.outcome.column}": export or reshape the data to '
                f"one row for each record. If each row stands by itself, set {setting('as_is', dividing)}."
            )


def _check_ids(study: Study, table: DataTable, glance: Glance) -> list[Note]:
    """Where each site numbers its subjects from 1, strangers share an id."""
    data = study.data
    suspects = [name for name in table.header if names.names_site(name)]
    if data.cluster and data.cluster in table.frame:
        suspects.insert(0, data.cluster)
    is_settled = data.id_within in table.frame or data.id in data.as_is
    if not suspects or is_settled or not _repeats(subject_labels(study, table.frame)):
        return []
    sites = glance(suspects)
    notes = []
    for site in sites:
        pairs = pd.DataFrame({"id": table.frame[data.id], "site": sites[site]}).dropna().drop_duplicates()
        shared = pairs["id"][pairs["id"].duplicated()]
        if shared.empty or _are_the_same_subjects(table.frame[table.frame[data.id].isin(shared)], str(data.id)):
            continue
        could_be_shared = len(pairs) - pairs["site"].value_counts().max()
        if len(shared) >= _FEWEST_SHARED_IDS and len(shared) > could_be_shared / 2:
            raise InputError(
                f'In {table.name}, {shared.nunique():,} values of the id "{data.id}" occur at more than one "{site}": '
                f"set {setting('id_within', site)} if each numbers its subjects anew, or "
                f"{setting('as_is', [data.id])} if they are the same subjects."
            )
        values = {"file": table.name, "id": data.id, "site": site, "shared": shared.nunique()}
        notes.append(Note("ids_at_several_sites", values, doubt=True))
    return notes


def _undeclared_ids(study: Study, table: DataTable, used: Sequence[str], glance: Glance) -> Iterator[Note]:
    """Without `id`, the rows of one subject count as independent, and may fall in different folds."""
    if study.data.id:
        return
    units = (name for sampling in study.data.samplings.values() for name in sampling.columns)
    has_role = set(map(level_key, [*used, *study.outcome.columns, *study.data.grouping, *units]))
    suspects = _doubtable(study, table, lambda name: names.names_subject_id(name) and level_key(name) not in has_role)
    for name, ids in glance(suspects).items():
        rows = int(ids.count())
        distinct = ids.nunique()
        if _FEWEST_IDS <= distinct < rows:
            values = {"file": table.name, "column": name, "rows": rows, "distinct": distinct}
            yield Note("repeated_ids", values, doubt=True)
            return


def _are_the_same_subjects(rows: pd.DataFrame, id_column: str) -> bool:
    """Whether some column, such as age, differs between the ids and never within one. Strangers would differ."""
    subjects = rows.groupby(id_column, observed=True)
    for column in rows.columns.drop(id_column):
        own = subjects[column]
        is_compared = own.count() > 1
        counts = own.first()[is_compared].value_counts()
        if (own.nunique() <= 1).all() and counts.sum() - counts.max() >= _FEWEST_SHARED_IDS:
            return True
    return False


def _check_starts(study: Study, table: DataTable, glance: Glance, time_sources: Sequence[str]) -> None:
    """Every row is taken to be at risk from time 0, which a column of later starts belies."""
    time = study.outcome.time
    if time is None or time in study.data.as_is or table.frame[time].dtype != float:
        return
    subjects = subject_labels(study, table.frame)
    has_repeats = _repeats(subjects)
    if len(time_sources) == 1:  # in the file's own unit, as any column of starts is
        [time] = time_sources

    def is_suspect(name: str) -> bool:
        if level_key(name) in map(level_key, time_sources):
            return False
        return names.names_start_of(name, time) or (has_repeats and names.may_name_start(name))

    for name, column in glance(_doubtable(study, table, is_suspect)).items():
        owner = 0 if subjects is None else subjects
        stop = _as_numbers(next((each for _, each in glance([time]).items()), table.frame[study.outcome.time]))
        spans = pd.DataFrame({"owner": owner, "start": _as_numbers(column), "stop": stop}).dropna()
        late = spans[spans["start"] > 0]
        if late.empty or (late["start"] <= late["stop"]).mean() < _NEARLY_ALL:
            continue
        way_out = f'If "{name}" is not when a row comes under observation, set {setting("as_is", [name])}.'
        if _follow_on(spans, has_repeats):
            raise start_stop_refusal(study, table, f'from "{name}" to "{time}"', way_out)
        if names.names_start_of(str(name), time) and spans["start"].nunique() > 2:
            raise InputError(
                f'{table.name} has delayed entry, which reportgen does not allow for: "{name}" is above 0 in '
                f'{len(late):,} rows, which would count as at risk from 0 to "{time}". Give as the time a column that '
                f"is measured from each subject's entry. {way_out}"
            )


def _as_numbers(column: pd.Series) -> pd.Series:
    if column.dtype == float:
        return column
    numbers = pd.to_numeric(column.cat.categories.str.replace(",", "."), errors="coerce")
    return pd.Series(np.append(numbers, np.nan)[column.cat.codes], column.index)


def _follow_on(spans: pd.DataFrame, has_repeats: bool) -> bool:
    """Whether most late rows start where another of their subject stops; without ids, the row above."""
    if has_repeats:
        spans = spans.sort_values(["owner", "start"])
    before = spans.shift()
    follows = (spans["owner"] == before["owner"]) & np.isclose(spans["start"], before["stop"])
    return bool(follows[spans["start"] > 0].mean() > 0.5)


def start_stop_refusal(study: Study, table: DataTable, sign: str, way_out: str) -> InputError:
    subject = f'"{study.data.id}"' if study.data.id in table.frame else "subject"
    return InputError(
        f"{table.name} has start-stop rows, which reportgen does not take: each is a piece of the follow-up of one "
        f"{subject}, {sign}. Keep one row for each, with the predictors at the start and the last time and status. "
        f"{way_out}"
    )
