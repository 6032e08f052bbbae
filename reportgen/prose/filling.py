"""Fill in a sentence with Jinja. A value always stays text: it is never read as a template or as markup."""

from collections.abc import Callable
from functools import lru_cache

from jinja2 import StrictUndefined, Template, meta, pass_context
from jinja2.nativetypes import NativeCodeGenerator
from jinja2.runtime import Context
from jinja2.sandbox import ImmutableSandboxedEnvironment

from reportgen.errors import InputError
from reportgen.prose import formatting
from reportgen.prose.book import Sentence
from reportgen.prose.shares import briefly
from reportgen.prose.text import Cite, Code, Emphasis, Ref, Strong, capital, joined, unstyled
from reportgen.prose.vocabulary import indefinite

SPEAKER = "_prose"  # among a sentence's values: the speaker that says it

# The methods of the speaker that a sentence can use as filters.
_NAMING = ("words", "sample_name", "place", "model_name", "subject", "column", "term")
_IN_RUNNING_TEXT = ("noun", "unit", "term_noun", "spoken", "spelt", "times", "count", "spoken_cutoff")
_OF_COLUMNS = ("members", "names_event")
_MEASURES = ("label", "meaning", "short", "quoted", "stated")

_NUMBERS = (formatting.number, formatting.percent, formatting.p_value, formatting.p_relation, formatting.threshold)
_AS_TYPED = (formatting.cutoff, formatting.risk_cutoff, formatting.significant)


class _Sandbox(ImmutableSandboxedEnvironment):
    """Its templates give their pieces as they are, so that a span keeps its style."""

    code_generator_class = NativeCodeGenerator
    concat = staticmethod(joined)  # type: ignore[assignment]


def _of_speaker(method: str) -> Callable[..., object]:
    @pass_context
    def call(context: Context, /, *values: object, **named: object) -> object:
        return getattr(context[SPEAKER], method)(*values, **named)

    return call


_ENVIRONMENT = _Sandbox(undefined=StrictUndefined, optimized=False)
_ENVIRONMENT.globals |= {
    "say": _of_speaker("say"),
    "shows": _of_speaker("shows"),
    "ref": Ref,
    "cite": lambda *keys: Cite(keys),
}
_ENVIRONMENT.filters |= {
    **{method: _of_speaker(method) for method in (*_NAMING, *_IN_RUNNING_TEXT, *_OF_COLUMNS, *_MEASURES)},
    **{function.__name__: function for function in (*_NUMBERS, *_AS_TYPED, capital)},
    "briefly": briefly,
    "joined": joined,
    "indefinite": indefinite,
    "in_quotes": lambda name: f'"{name}"',
    "strong": lambda text: Strong(unstyled(text)),
    "emphasis": lambda text: Emphasis(unstyled(text)),
    "code": lambda text: Code(unstyled(text)),
}


@lru_cache(maxsize=4096)
def compiled(source: str) -> Template:
    return _ENVIRONMENT.from_string(source)


def values_in(sentence: Sentence) -> set[str]:
    """The names of those that it reads."""
    return meta.find_undeclared_variables(_ENVIRONMENT.parse(sentence.source))


def house_refusal(key: str, sentence: Sentence, cause: str) -> InputError:
    return InputError(
        f'The sentence "{key}" in "{sentence.house_file}" failed: {cause.rstrip(".")}; correct it, or remove it to '
        "use the built-in one."
    )
