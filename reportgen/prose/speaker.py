"""Say sentences by their keys, and name the models, samples, columns and measures of a report."""

import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

from reportgen.errors import InputError
from reportgen.prose import formatting, labels, left_out, levels
from reportgen.prose.book import built_in, house_book
from reportgen.prose.filling import SPEAKER, compiled, house_refusal
from reportgen.prose.pointers import points_to, without_pointers
from reportgen.prose.text import Span, joined, spans, unstyled
from reportgen.prose.vocabulary import DEFAULT_VOCABULARY, PLURALS, reworded, vocabulary
from reportgen.results.performance import Estimate, HypothesisTest
from reportgen.results.tables import Results

_DEFAULT_MODEL_NAME = "model"
_TIME_UNIT = re.compile(r"(?<![a-z])(year|month|week|day|hour)s(?![a-z])")
_TERM_PART = re.compile(r"([^:\[]+)(?:\[(.*?)\](?=:|$))?(?::|$)")
_CALL = re.compile(r"^(?:rcs|ns|bs|lsp|pol|poly|factor|relevel)\(\s*([^,()]+?)\s*(?:,.*)?\)'*$")
_BENT = re.compile(r"(?P<function>log|sqrt|rcs)\(\s*(?P<column>[^,()]+?)\s*(?P<rest>,[^:]*)?\)(?P<primes>'*)")
_MOST_NAMED_PLACES = 3
_LONGEST_PLACES = 70  # characters


class Speaker:
    """The built-in sentences, those of a type of outcome and an outline (`wording`), then the house's."""

    def __init__(self, templates: Path | None = None, wording: Sequence[str] = ()) -> None:
        self._sentences = built_in().for_outcome(wording) | house_book(templates).for_outcome(wording)
        self.vocabulary = DEFAULT_VOCABULARY
        self._known: dict[str, object] = {SPEAKER: self, "words": self.vocabulary}

    def has(self, key: str) -> bool:
        return key in self._sentences

    def say(self, key: str, /, **values: object) -> tuple[Span, ...]:
        """The sentence with this key, filled in with these values."""
        sentence = self._sentences[key]
        if "{" not in sentence.source:
            return joined([sentence.source])
        try:
            return joined(compiled(sentence.source).generate(self._known | values))
        except Exception as error:
            if sentence.house_file is None or isinstance(error, InputError):
                raise
            raise house_refusal(key, sentence, str(error)) from error

    def plain(self, key: str, /, **values: object) -> str:
        """For a heading, a cell or a figure, which take no styling."""
        return unstyled(self.say(key, **values))

    def words(self, items: Iterable[object], most: int | None = None, last: str = "and") -> tuple[Span, ...]:
        """'a, b and c', cut short after `most` items. `last` is "and" or "or"."""
        parts = list(items)
        if most is not None and len(parts) > most:
            parts = [*parts[:most], self.say("names.others")]
        if len(parts) < 2:
            return joined(parts)
        leading = joined(parts[:-1], separator=", ")
        return self.say(f"names.{last}", leading=leading, final=parts[-1])

    def times_in(self, unit: str | None, times: Sequence[float]) -> str:
        """'1 year' or '1, 3 and 5 years'; without a unit, 'time 5'."""
        return self.plain("names.times", times=[f"{each:g}" for each in times], unit=unit) if times else ""

    def count(self, amount: int, noun: str, plural: str | None = None) -> str:
        """'1 fold' or '1,200 folds'. For "subject", "event", "row" and "unit" it takes the study's own word."""
        if noun in PLURALS:
            return formatting.count(amount, self.vocabulary[noun], self.vocabulary[PLURALS[noun]])
        return formatting.count(amount, noun, plural)


class Prose(Speaker):
    """The words of one report. Every sentence can use the values set here, and the filters of `filling`."""

    def __init__(self, results: Results, templates: Path | None = None, absent: Collection[str] = ()) -> None:
        """`absent` are the keys of tables, figures and sections that no sentence may point to."""
        report = results.study.report
        super().__init__(templates, (*results.outcome.traits.wording, report.outline))
        self.results = results
        self._templates = templates
        self._absent = absent
        self._hidden = report.hidden
        self._silent = left_out.silenced(left_out.SENTENCES, self._hidden)
        self.vocabulary = vocabulary(results)
        self._known["words"] = self.vocabulary
        self._known |= {"outcome": results.outcome, "study": results.study}
        self._known["several_models"] = len(results.own_models) > 1
        self._known["several_cutoffs"] = any(len(model.cutoffs) > 1 for model in results.own_models)
        self._known["first_model"] = self.model_name(results.study.model[0].name)
        self._known["horizon"] = self.times(*filter(None, [results.outcome.horizon]))
        self._known["all_horizons"] = self.times(*results.outcome.horizons)
        self._known["several_horizons"] = len(results.outcome.horizons) > 1
        self._known["time_unit"] = self.time_unit
        self._known["event_means_yes"] = self.event_means_yes

    def shows(self, key: str) -> bool:
        """Whether this section or part is still in the report."""
        return key not in self._hidden and key not in self._absent

    def say(self, key: str, /, **values: object) -> tuple[Span, ...]:
        """Nothing, if the sentence speaks of what is not shown, or needs to point at it. Names are no sentences."""
        if key.startswith(self._silent):
            return ()
        said = super().say(key, **values)
        if not self._absent or key.startswith("names."):
            return said
        said = spans(without_pointers(said, self._absent, self.words))
        return () if points_to(said, self._absent) else said

    def at(self, horizon: float | None) -> "Prose":
        """For sentences and figures about another of the study's horizons."""
        results = self.results.at(horizon)
        return self if results is self.results else Prose(results, self._templates, self._absent)

    def times(self, *times: float) -> str:
        return self.times_in(self.time_unit, times)

    @property
    def time_unit(self) -> str | None:
        """'year': the unit that the study names, or else the one that the label of the time column does."""
        if named := self.results.study.outcome.time_unit:
            return named.removesuffix("s")
        column = self.results.outcome.time or ""
        label = self.column(column)
        if self.results.study.data.derive.get(column) == label:  # as in days / 365.25, whose unit is another
            return None
        units = _TIME_UNIT.findall(label.lower())
        return units[0] if len(units) == 1 else None

    @property
    def event_means_yes(self) -> bool:
        """Whether the outcome's label names the event by itself, as 'Death' does for the value 1."""
        outcome = self.results.outcome
        return not outcome.competing and (outcome.event or "").lower() in self.plain("names.yes").split()

    def _or_else(self, key: str, default: str) -> str:
        return self.plain(key) if self.has(key) else default

    def sample_name(self, sample: str) -> str:
        """'Cross-validation' or 'Hungary'."""
        return self._or_else(f"names.sample.{sample}", sample)

    def place(self, sample: str) -> str:
        """'in cross-validation' or 'in Hungary'."""
        key = f"names.place.{sample}"
        return self.plain(key if self.has(key) else "names.place_external", sample=sample)

    def where(self, samples: Sequence[str]) -> str:
        """'in Hungary and Basel', or 'after correction for optimism'. Many or long names are only counted."""
        if len(samples) == 1:
            return self.place(samples[0])
        names = unstyled(self.words(samples))
        if len(samples) <= _MOST_NAMED_PLACES and len(names) < _LONGEST_PLACES:
            return self.plain("names.named_places", names=names)
        return self.plain("names.counted_places", number=len(samples))

    def data_name(self, sample: str) -> str:
        """'the development data' or 'Hungary'."""
        return self._or_else(f"names.data.{sample}", sample)

    def model_name(self, name: str) -> str:
        """'the core model' or 'model B'; the one that kept the default name is 'the main model'."""
        if name == _DEFAULT_MODEL_NAME:
            return self.plain("names.main_model")
        return self.plain(f"names.model.{labels.kind_of_name(name)}", name=name)

    def subject(self, name: str) -> str:
        """As `model_name`, but 'the model' where the study has only one."""
        return self.plain("names.only_model") if len(self.results.own_models) == 1 else self.model_name(name)

    def subjects(self, names: Sequence[str]) -> str:
        """As `subject`, or 'the core and small models'."""
        if len(names) == 1 or any(labels.kind_of_name(name) != "adjective" for name in names):
            return unstyled(self.words(map(self.subject, names)))
        return self.plain("names.named_models", names=self.words(names))

    def column(self, column: str) -> str:
        return self.results.study.data.labels.get(column, column)

    def noun(self, column: str) -> str:
        """A column inside a sentence: 'age' for the label 'Age (years)'. One without a label loses its underscores."""
        given = self.results.study.data.labels
        if column not in given:
            return column.replace("_", " ").strip() or column
        name = self._split(given[column]).name
        is_shared = sum(self._split(label).name == name for label in given.values()) > 1
        return self._in_sentence(given[column] if is_shared else name)

    def unit(self, column: str) -> str:
        """'mm Hg', where the column's label ends with a unit in brackets; else nothing."""
        return self._split(self.column(column)).unit

    def members(self, found: str | Sequence[str], column: str, is_named: bool = False) -> str:
        """'female patients': those at this level of the column, or at any of these."""
        return levels.members(self, [found] if isinstance(found, str) else found, column, is_named)

    def names_condition(self, column: str) -> bool:
        """Whether subjects can be said to be with it, as with 'coronary artery disease'."""
        return self._ends_in(column, "narrative.conditions")

    def names_event(self, column: str) -> bool:
        """Whether it reads as the name of an outcome, as 'death' does and 'died' or 'status' does not."""
        is_own_word = self.noun(column).lower() == self.vocabulary["event"].lower() != DEFAULT_VOCABULARY["event"]
        return is_own_word or self.names_condition(column) or self._ends_in(column, "names.events")

    def _ends_in(self, column: str, key: str) -> bool:
        words = self.noun(column).lower().split()
        return bool(words) and words[-1] in self.plain(key).split() and words[0] not in ("has", "had", "is", "no")

    def spoken_cutoff(self, at: float) -> str:
        """In running text: '30%', unless some model that gives no risks has this cut-off."""
        owners = [model for model in self.results.own_models if at in model.cutoffs]
        is_risk = bool(owners) and all(model.has_calibration for model in owners)
        return formatting.risk_cutoff(at) if is_risk else formatting.cutoff(at)

    def _split(self, label: str) -> labels.ColumnLabel:
        return labels.split_unit(label, self.plain("names.units").split())

    def _in_sentence(self, label: str) -> str:
        proper_nouns, common_owners = (self.plain(f"names.{key}").split() for key in ("proper_nouns", "common_owners"))
        return labels.in_sentence(label, proper_nouns, common_owners)

    def spelt(self, amount: int, most: int = 9) -> str:
        """'four' or '1,200'. A number that opens a sentence is spelt up to a `most` of 99."""
        if not 0 <= amount <= most:
            return formatting.number(amount, 0)
        small = self.plain("names.numbers.small").split()
        if amount < len(small):
            return small[amount]
        tens = self.plain("names.numbers.tens").split()[amount // 10 - 2]
        return f"{tens}-{small[amount % 10]}" if amount % 10 else tens

    def _bent(self, term: str) -> re.Match[str] | None:
        """The log, root or spline of one column that has a label."""
        found = _BENT.fullmatch(term)
        if found is None or (found["rest"] and found["function"] != "rcs"):
            return None
        return found if found["column"].strip("`") in self.results.study.data.labels else None

    def term(self, term: str, is_whole: bool = False) -> str:
        """'age:sex[male]' as 'Age × Sex: male'. A term that has no such name stays as it is spelt.

        `is_whole` if it stands for all the columns of a spline.
        """
        if bent := self._bent(term):
            part = None if is_whole else len(bent["primes"]) + 1
            return self.plain(f"names.bent.{bent['function']}", label=self.column(bent["column"].strip("`")), part=part)
        columns = {column for model in self.results.models for column in model.columns}
        if term.strip("`") in columns:
            return self.column(term.strip("`"))
        parts = [(name.strip("`"), level) for name, level in _TERM_PART.findall(term)]
        if not parts or any(name not in columns for name, _ in parts):
            return self.column(term)
        return " × ".join(f"{self.column(name)}: {level}" if level else self.column(name) for name, level in parts)

    def term_noun(self, term: str) -> str:
        """A term inside a sentence: 'age' for 'rcs(age, 4)', and 'sex (male)' for 'sex[male]'."""
        if (bent := self._bent(term)) and self.has(key := f"names.bent_noun.{bent['function']}"):
            return self.plain(key, noun=self.noun(bent["column"].strip("`")))
        columns = {column for model in self.results.models for column in model.columns}
        if term.strip("`") in columns:
            return self.noun(term.strip("`"))
        parts = [(_CALL.sub(r"\1", name).strip("`"), level) for name, level in _TERM_PART.findall(term)]
        if not parts or any(name not in columns for name, _ in parts):
            return self.noun(term) if term in self.results.study.data.labels else term
        return " × ".join(self.plain("names.term", noun=self.noun(name), level=level) for name, level in parts)

    def label(self, measure: str, at: float | None = None) -> str:
        """Of a measure, at the head of a row; `at` is its cut-off."""
        label = self._or_else(f"measures.{measure}.label", self.results.definition(measure).label)
        return label if at is None else self.plain("names.at_cutoff", label=label, cutoff=formatting.cutoff(at))

    def reading(self, measure: str) -> str:
        """How to read a measure, in a few words; or nothing."""
        return self._or_else(f"measures.{measure}.reading", "")

    def meaning(self, measure: str) -> str:
        return self._or_else(
            f"measures.{measure}.meaning", reworded(self.results.definition(measure).meaning, self.vocabulary)
        )

    def short(self, measure: str) -> str:
        """Of a measure, inside a sentence."""
        label = self.label(measure)
        return self._or_else(f"measures.{measure}.short", label.lower() if label[1:].islower() else label)

    def spoken(self, measure: str) -> str:
        """Of a measure, as the subject of a sentence: 'the c statistic', or "Harrell's c"."""
        label = self.label(measure)
        if self.has(key := f"measures.{measure}.spoken"):
            return self.plain(key)
        if labels.opens_with_possessive(label):
            return label
        if self.results.definition(measure).role == "classification" and " " not in label:
            return self._in_sentence(label)
        return self.plain("names.spoken", measure=self._in_sentence(label))

    def quoted(self, row: Estimate | Mapping[str, Any]) -> str:
        """'slope 0.74, 0.50 to 0.98'. A finding holds its estimates as mappings."""
        if not isinstance(row, Estimate):
            row = Estimate(model="", sample="", **row)
        digits = formatting.digits_for(row, self.results.definition(row.name).digits)
        return self.plain("names.quoted", row=row, digits=digits)

    def span(self, lower: str, upper: str) -> str:
        """'0.50 to 0.98', from numbers that are already text."""
        return self.plain("names.range", lower=lower, upper=upper)

    def limits(self, lower: float | None, upper: float | None, digits: int | None) -> str:
        """'0.50 to 0.98', or nothing."""
        if lower is None or upper is None:
            return ""
        return self.span(formatting.number(lower, digits), formatting.number(upper, digits))

    def bracketed(self, estimate: str, interval: str) -> str:
        return self.plain("names.with_interval", estimate=estimate, interval=interval) if interval else estimate

    def with_interval(self, row: Estimate) -> str:
        """'0.74 (0.50 to 0.98)'."""
        digits = formatting.digits_for(row, self.results.definition(row.name).digits)
        return self.bracketed(formatting.number(row.estimate, digits), self.limits(row.lower, row.upper, digits))

    def statistic_name(self, test: HypothesisTest) -> str:
        return self.plain(f"names.statistic.{test.distribution}")

    def stated(self, test: HypothesisTest) -> str:
        """'χ² = 3.20 on 2 df, p = 0.20', with spaces that keep each value beside its name."""
        return self.plain(
            "names.test",
            statistic=self.statistic_name(test),
            value=formatting.number(test.statistic, 2),
            df=f"{test.df:g}" if test.df else "",
            is_sampled=self.results.design(test.sample) is not None,
            has_denominator=test.distribution == "F",
            denominator=f"{test.denominator_df:,.1f}".removesuffix(".0") if test.denominator_df else "",
            p=formatting.p_relation(test.p_value),
        )
