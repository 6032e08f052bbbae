"""Which sample's rows stand in where a method of validation has none of its own."""

from collections.abc import Collection

from reportgen.study.validation_methods import APPARENT, INTERNAL, method_of


def uncorrected(sample: str) -> str:
    """The sample that the counts and points come from: a correction has only the apparent ones."""
    return APPARENT if method_of(sample).corrected else sample


def best_internal(samples: Collection[str]) -> list[str]:
    """Of these, the one internal method whose own predictions say most, or none: folds, a split, then apparent."""
    methods = [each for each in INTERNAL.values() if each.name in samples and not each.corrected]
    methods.sort(key=lambda method: (not method.in_folds, not method.validates))
    return [method.name for method in methods[:1]]
