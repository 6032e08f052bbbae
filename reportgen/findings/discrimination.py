"""Does the model rank subjects, and better than its rivals?"""

from collections.abc import Iterator

from reportgen.findings.data import scarcer
from reportgen.findings.judged import Judged, tested_in
from reportgen.findings.tolerance import RANKING_CHANCE, Bounded, stated
from reportgen.results.judgements import Finding
from reportgen.results.performance import Difference
from reportgen.results.tables import Results
from reportgen.study.validation_methods import method_of

BY_CHANCE = 0.5
USEFUL_C = 0.65  # an interval from chance to above this is too wide to condemn a model
C_DROP = 0.05
_FEWEST_FOR_REVERSAL = 5  # events: with fewer, a c of 0 can be luck


def discrimination(results: Results) -> Iterator[Finding]:
    for model in results.own_models:
        samples = tested_in(results, model)
        for judged in samples:
            yield from _ranking(judged, RANKING_CHANCE / len(samples))


def _ranking(judged: Judged, chance: float) -> Iterator[Finding]:
    row = judged.row(judged.results.outcome.traits.ranking)
    if row is None or row.estimate is None:
        return
    c = Bounded.of(row)
    if _is_reversed(judged, row.estimate, c, chance):
        is_refitted = judged.method.internal and judged.method.validates
        case = "noise" if is_refitted else "reversed"
        yield judged.finding("worse_than_chance", "serious", case=case, measure=stated(row))
    elif c and c.lower <= BY_CHANCE:
        is_useless = c.at_chance(chance).upper <= USEFUL_C
        yield judged.finding("no_better_than_chance", "serious" if is_useless else "warning", measure=stated(c))
    elif before := internal_c_if_fallen(judged):
        yield judged.finding("lower_discrimination", "warning", measure=stated(row), internal=before.estimate)


def _is_reversed(judged: Judged, estimate: float, c: Bounded | None, chance: float) -> bool:
    if c:
        return c.at_chance(chance).upper < BY_CHANCE
    amount, _ = scarcer(judged.results, judged.results.sample(judged.sample))
    return estimate == 0 and amount >= _FEWEST_FOR_REVERSAL


def ranks_subjects(judged: Judged) -> bool:
    """Whether the model is shown to rank better than chance."""
    row = judged.row(judged.results.outcome.traits.ranking)
    if row is None or row.estimate is None:
        return False
    return row.estimate == 1 if row.lower is None else row.lower > BY_CHANCE


def internal_c_if_fallen(judged: Judged) -> Bounded | None:
    """The internally validated c, if that of an independent sample falls clearly short of it."""
    internal = judged.model.internal_evidence
    if internal is None or not judged.method.independent:
        return None
    name = judged.results.outcome.traits.ranking
    here = judged.measure(name)
    before = judged.at(internal).measure(name)
    if here is None or before is None:
        return None
    is_outside = round(here.upper, 3) < round(before.estimate, 3)  # as printed
    return before if is_outside and here.estimate < before.estimate - C_DROP else None


def comparison(results: Results) -> Iterator[Finding]:
    """On each rival's own evidence; for one that has none, on the first model's."""
    first, *others = results.own_models
    name = results.outcome.headline[0]
    for other in others:
        is_validated = any(method_of(sample).validates for sample in other.evidence)
        for sample in other.evidence if is_validated else first.evidence:
            judged = Judged(results, other, sample)
            for row in judged.rows(Difference, name=name, against=first.name, group=None):
                if gap := Bounded.of(row):
                    case = _direction(gap, results.definition(name).better == "lower")
                    yield judged.finding("comparison", "note", case=case, against=first.name, measure=stated(gap))


def _direction(gap: Bounded, lower_is_better: bool) -> str:
    if gap.lower <= 0 <= gap.upper:
        return "alike"
    return "better" if (gap.upper < 0) == lower_is_better else "worse"


RULES = (discrimination, comparison)
