"""The files of a study, each read once, and the table of each sample in them."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import combinations

import pandas as pd

from reportgen.data.cohort import KnownLevels, OpenFile
from reportgen.data.needs import Needs, columns_of, wanted_columns
from reportgen.data.recipe import Recipe
from reportgen.data.records import check_records
from reportgen.data.sampling import without_weightless_rows
from reportgen.data.selection import Conditions
from reportgen.data.stacked import Stack, check_unstacked
from reportgen.data.table import DataTable, Request
from reportgen.errors import InputError, first_rows, listing, setting
from reportgen.formula.syntax import parse_exclusion
from reportgen.spelling import level_key
from reportgen.study.inputs import Inputs
from reportgen.study.sampling import SamplingSettings
from reportgen.study.schema import Study


@dataclass
class StudyFiles:
    """A file stays in memory while another sample, or a sensitivity analysis, is still to be taken from it."""

    study: Study
    inputs: Inputs
    _open: dict[str, OpenFile] = field(default_factory=dict)  # by the first sample in each
    _known: KnownLevels = field(default_factory=dict)

    def table(self, study: Study, needs: Sequence[Needs], sample: str) -> DataTable:
        """`study` is the one that the files belong to, or one of its sensitivity analyses."""
        recipe = recipe_of(study, needs, sample)
        _check_stored_columns(recipe, needs)
        _check_outcome_unread(study, recipe, needs)
        wanted = wanted_columns(study, needs, sample)
        file = self._file(needs, sample)
        prepare = partial(self._prepared, sample, recipe, wanted)
        if stack := Stack.of(study, file):
            file, table = stack.unstacked(prepare, study.outcome.column)
        else:
            table = prepare(file)
            doubts = check_unstacked(study, table, partial(_glance, table, recipe, file))
            table = replace(table, notes=[*table.notes, *doubts])
        if sampling := study.data.sampling_of(sample):
            drawn = _drawn(study, sampling, file, sample, recipe, wanted) if sampling.grouping else None
            table = replace(
                table,
                drawn=table.frame if drawn is None else drawn,
                outside_dot={*table.outside_dot, *sampling.columns},
            )
            table = without_weightless_rows(sampling, table)

        used = columns_of(needs)
        if wanted.everything:
            table = replace(table, outside_dot={*table.outside_dot, *_outside_dot(study, recipe, table)})
            used = list(table.frame.columns.difference([*wanted.identifiers, *table.outside_dot]))
        time_sources = recipe.derivations.sources(filter(None, [study.outcome.time]))
        doubts = check_records(study, table, used, partial(_glance, table, recipe, file), time_sources)
        neighbours = self._in_same_file(sample)
        if sample == neighbours[-1] and not self.study.sensitivity_analysis:
            del self._open[neighbours[0]]
        return replace(table, notes=[*table.notes, *doubts])

    def _prepared(self, sample: str, recipe: Recipe, wanted: Request, file: OpenFile) -> DataTable:
        prepared = file.prepared(sample, recipe, wanted, self._known)
        if prepared.lapses:
            raise prepared.lapses[0].refusal
        return prepared.table

    def check_apart(self, tables: Mapping[str, DataTable]) -> None:
        for first, second in combinations(tables, 2):
            is_cut = any(self.study.data.sources[name].where for name in (first, second))
            if not is_cut or second not in self._in_same_file(first):
                continue
            shared = tables[first].frame.index.intersection(tables[second].frame.index)
            if len(shared):
                raise InputError(
                    f'The samples "{first}" and "{second}" share {len(shared):,} of the rows of one file '
                    f"({first_rows(shared[:4])}), so neither is independent of the other: give each a "
                    f"{setting('where')} that no row of the other meets."
                )

    def _place(self, sample: str) -> object:
        if sample in self.inputs.frames:
            return id(self.inputs.frames[sample])
        data = self.study.data
        source = data.sources[sample]
        return (self.inputs.folder / data.path_of(sample)).resolve(), source.sheet, source.encoding, source.decimal

    def _in_same_file(self, sample: str) -> list[str]:
        """The samples that `where` cuts from one file with this one, itself among them."""
        sources = self.study.data.sources
        if not any(each.where for each in sources.values()):
            return [sample]
        together = [name for name in sources if self._place(name) == self._place(sample)]
        return together if any(sources[name].where for name in together) else [sample]

    def _file(self, needs: Sequence[Needs], sample: str) -> OpenFile:
        samples = self._in_same_file(sample)
        first = samples[0]
        if first not in self._open:
            data = self.inputs.frames.get(first, self.inputs.folder / self.study.data.path_of(first))
            request = _joined([self._request(needs, name) for name in samples])
            self._open[first] = OpenFile(data, f'DataFrame "{first}"', self.study.data.sources[first], request)
        return self._open[first]

    def _request(self, needs: Sequence[Needs], sample: str) -> Request:
        """With what the sensitivity analyses read. Each of them says for itself if a column is absent."""
        recipe = recipe_of(self.study, needs, sample)
        wanted = wanted_columns(self.study, needs, sample)
        request = recipe.opening_request(wanted)
        conditions = (text for each in self.study.sensitivity_analysis for text in each.exclude.values())
        further = [name for text in conditions for name in parse_exclusion(text).columns]
        sources = recipe.derivations.sources(further)
        return replace(request, optional=[*request.optional, *sources], expressed=[*request.expressed, *sources])


def recipe_of(study: Study, needs: Sequence[Needs], sample: str) -> Recipe:
    return Recipe.of(study, sample, [each.preparation for each in needs])


def _drawn(
    study: Study, sampling: SamplingSettings, file: OpenFile, sample: str, recipe: Recipe, wanted: Request
) -> pd.DataFrame | None:
    """The design's columns in all rows of a file of which the sample is a part. Rows left out cause no refusal."""
    if not recipe.conditions:
        return None
    columns = [*sampling.grouping, *filter(None, [study.data.id, study.data.id_within])]
    whole = replace(recipe, conditions=Conditions(None, {}), own=[name for name in recipe.own if name in columns])
    request = replace(wanted, required=(), optional=columns, everything=False)
    try:
        return file.prepared(sample, whole, request, {}).table.frame
    except InputError:
        return None


def _joined(requests: Sequence[Request]) -> Request:
    first = requests[0]
    named = dict.fromkeys(name for each in requests for name in (*each.required, *each.optional))
    return replace(
        first,
        optional=[name for name in named if name not in first.required],
        expressed=list(dict.fromkeys(name for each in requests for name in each.expressed)),
        as_is=list(dict.fromkeys(name for each in requests for name in each.as_is)),
        further_codes={name: codes for each in requests for name, codes in each.further_codes.items()},
    )


def _revealed_outcome(study: Study, recipe: Recipe, column: str) -> str | None:
    """The outcome or the time, if this column is made from all that it is made from."""
    sources = set(recipe.derivations.sources([column]))
    return next((name for name in study.outcome.columns if sources >= set(recipe.derivations.sources([name]))), None)


def _check_outcome_unread(study: Study, recipe: Recipe, needs: Sequence[Needs]) -> None:
    if not recipe.derivations.steps:
        return
    for column in columns_of(needs):
        if outcome := _revealed_outcome(study, recipe, column):
            sources = recipe.derivations.sources([outcome])
            cause = f'is derived from the outcome\'s own column "{outcome}"'
            if sources != [outcome]:
                cause = f'holds all that the outcome\'s column "{outcome}" is derived from ({listing(sources)})'
            raise InputError(
                f'The predictor "{column}" {cause}, so it would give the outcome away: take it out of the model, or '
                "derive it from what is known when the prediction is made."
            )


def _check_stored_columns(recipe: Recipe, needs: Sequence[Needs]) -> None:
    """A stored model must not change a column under another model."""
    carried = recipe.carried
    remade = [name for name in carried.derive if name in recipe.derivations.steps[name].columns]
    for each in needs:
        own = each.preparation
        for name in each.columns:
            is_relevelled = name in carried.levels and name not in own.levels and not each.fitted
            if is_relevelled or (name in remade and name not in own.derive):
                raise InputError(
                    f'A stored model changes column "{name}", which another model reads as it is in the file: validate '
                    f"each in a study of its own, or say in {setting('levels' if is_relevelled else 'derive')} what it "
                    "is for both."
                )


def _outside_dot(study: Study, recipe: Recipe, table: DataTable) -> Iterator[str]:
    """What the outcome is made from or gives it away, the file's own names, and what the conditions made constant."""
    derivations = recipe.derivations
    yield from derivations.needed_for(study.outcome.columns).steps
    yield from derivations.sources(study.outcome.columns)
    yield from (name for name in derivations.steps if _revealed_outcome(study, recipe, name))
    yield from (name for name in derivations.sources(recipe.own) if name not in derivations.steps)
    for name in table.frame.columns.intersection(recipe.conditions.columns):
        if table.frame[name].nunique() < 2:
            yield name


def _glance(table: DataTable, recipe: Recipe, file: OpenFile, wanted: Sequence[str]) -> pd.DataFrame:
    """Columns of the sample's rows, by their names in the header."""
    header = set(map(level_key, table.header))
    remade = header.intersection(map(level_key, recipe.derivations.steps))
    known = {level_key(name): name for name in table.frame if level_key(name) not in remade}
    found = table.frame[list(dict.fromkeys(known[key] for key in map(level_key, wanted) if key in known))]
    unread = file.glance([name for name in wanted if level_key(name) not in known])
    return found.join(pd.DataFrame(unread)) if unread else found
