"""Fill in sentences. A value always stays text: it is never read as a template or as markup."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import lru_cache
from pathlib import Path
from typing import Any

from jinja2 import StrictUndefined, Template, pass_context
from jinja2.nativetypes import NativeCodeGenerator
from jinja2.runtime import Context
from jinja2.sandbox import ImmutableSandboxedEnvironment

from reportgen.errors import InputError
from reportgen.prose import formatting
from reportgen.prose.book import built_in, house_book
from reportgen.prose.text import Cite, Code, Emphasis, Ref, Span, Strong, capital, joined, unstyled
from reportgen.results.performance import Estimate
from reportgen.results.tables import Results
from reportgen.study.validation_methods import DEVELOPMENT, INTERNAL

_DEFAULT_MODEL_NAME = "model"


class Speaker:
    """The built-in sentences, those of a type of outcome (`wording`), then the house's."""

    def __init__(self, templates: Path | None = None, wording: Sequence[str] = ()) -> None:
        self._sentences = built_in().for_outcome(wording) | house_book(templates).for_outcome(wording)
        self._known: dict[str, object] = {"_prose": self}

    def has(self, key: str) -> bool:
        return key in self._sentences

    def say(self, key: str, /, **values: object) -> tuple[Span, ...]:
        """The sentence with this key, filled in with these values."""
        sentence = self._sentences[key]
        if "{" not in sentence.source:
            return joined([sentence.source])
        try:
            return joined(_compiled(sentence.source).generate(self._known | values))
        except Exception as error:
            if sentence.house_file is None or isinstance(error, InputError):
                raise
            raise InputError(
                f'The sentence "{key}" in "{sentence.house_file}" failed: {str(error).rstrip(".")}; correct it, or '
                "remove it to use the built-in one."
            ) from error

    def plain(self, key: str, /, **values: object) -> str:
        """For a heading, a cell or a figure, which take no styling."""
        return unstyled(self.say(key, **values))


class Prose(Speaker):
    """The words of one report. Every sentence can use `outcome`, `study` and the filters below."""

    def __init__(self, results: Results, templates: Path | None = None) -> None:
        super().__init__(templates, results.outcome.traits.wording)
        self.results = results
        self._known |= {"outcome": results.outcome, "study": results.study}

    def _or_else(self, key: str, default: str) -> str:
        return self.plain(key) if self.has(key) else default

    def words(self, items: Iterable[object], most: int | None = None, last: str = "and") -> tuple[Span, ...]:
        """'a, b and c', cut short after `most` items. `last` is "and" or "or"."""
        parts = list(items)
        if most is not None and len(parts) > most:
            parts = [*parts[:most], self.say("names.others")]
        if len(parts) < 2:
            return joined(parts)
        leading = joined(parts[:-1], separator=", ")
        return self.say(f"names.{last}", leading=leading, final=parts[-1])

    def sample_name(self, sample: str) -> str:
        """'Cross-validation' or 'Hungary'."""
        return self.plain(f"names.sample.{sample}") if sample in (DEVELOPMENT, *INTERNAL) else sample

    def place(self, sample: str) -> str:
        """'in cross-validation' or 'in Hungary'."""
        key = f"names.place.{sample}"
        return self.plain(key if self.has(key) else "names.place_external", sample=sample)

    def model_name(self, name: str) -> str:
        """'model core'; the one that kept the default name is 'the main model'."""
        return self.plain("names.main_model" if name == _DEFAULT_MODEL_NAME else "names.named_model", name=name)

    def subject(self, name: str) -> str:
        """As `model_name`, but 'the model' where the study has only one."""
        return self.plain("names.only_model") if len(self.results.own_models) == 1 else self.model_name(name)

    def column(self, column: str) -> str:
        return formatting.column_label(self.results, column)

    def term(self, term: str) -> str:
        return formatting.term_label(self.results, term)

    def label(self, measure: str) -> str:
        """Of a measure, at the head of a row."""
        return self._or_else(f"measures.{measure}.label", self.results.definition(measure).label)

    def meaning(self, measure: str) -> str:
        return self._or_else(f"measures.{measure}.meaning", self.results.definition(measure).meaning)

    def short(self, measure: str) -> str:
        """Of a measure, inside a sentence."""
        label = self.label(measure)
        return self._or_else(f"measures.{measure}.short", label.lower() if label[1:].islower() else label)

    def quoted(self, row: Estimate | Mapping[str, Any]) -> str:
        """'slope 0.74, 0.50 to 0.98'. A finding holds its estimates as mappings."""
        if not isinstance(row, Estimate):
            row = Estimate(model="", sample="", **row)
        digits = formatting.digits_for(row, self.results.definition(row.name).digits)
        return self.plain("names.quoted", row=row, digits=digits)


class _Sandbox(ImmutableSandboxedEnvironment):
    """Its templates give their pieces as they are, so that a span keeps its style."""

    code_generator_class = NativeCodeGenerator
    concat = staticmethod(joined)  # type: ignore[assignment]


def _of_prose(method: Callable[..., object]) -> Callable[..., object]:
    @pass_context
    def call(context: Context, /, *values: object, **named: object) -> object:
        return method(context["_prose"], *values, **named)

    return call


_NAMING = (Prose.words, Prose.sample_name, Prose.place, Prose.model_name, Prose.subject, Prose.column, Prose.term)
_MEASURES = (Prose.label, Prose.meaning, Prose.short, Prose.quoted)
_NUMBERS = (formatting.number, formatting.percent, formatting.count, formatting.p_value, formatting.threshold)

_ENVIRONMENT = _Sandbox(undefined=StrictUndefined, optimized=False)
_ENVIRONMENT.globals |= {"say": _of_prose(Prose.say), "ref": Ref, "cite": lambda *keys: Cite(keys)}
_ENVIRONMENT.filters |= {
    **{method.__name__: _of_prose(method) for method in (*_NAMING, *_MEASURES)},
    **{function.__name__: function for function in (*_NUMBERS, formatting.cutoff, capital)},
    "joined": joined,
    "in_quotes": lambda name: f'"{name}"',
    "strong": lambda text: Strong(unstyled(text)),
    "emphasis": lambda text: Emphasis(unstyled(text)),
    "code": lambda text: Code(unstyled(text)),
}


@lru_cache(maxsize=4096)
def _compiled(source: str) -> Template:
    return _ENVIRONMENT.from_string(source)
