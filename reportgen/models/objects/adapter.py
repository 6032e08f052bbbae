"""What reportgen needs to know of a fitted object, whichever library made it."""

import inspect
from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass

import pandas as pd

from reportgen.data.predictions import Link
from reportgen.errors import InputError
from reportgen.kernels.arrays import Array
from reportgen.models.objects.description import described, libraries_of
from reportgen.models.objects.parts import Foreign
from reportgen.models.objects.values import Expected


@dataclass(frozen=True)
class PredictionTarget:
    """What is to be predicted."""

    link: Link
    horizon: float | None = None
    competing: bool = False
    event_class: int = 1  # the place of the event among the object's two classes

    def of_event(self, means: Array) -> Array:
        """From the means of an outcome of 0 and 1, of which the event may be the 0."""
        return means if self.event_class else 1 - means


class Adapter(ABC):
    def __init__(self, fitted: Foreign, offered: Sequence[str] = ()) -> None:
        self.fitted = fitted
        self.offered = offered  # the names of the columns in the tables that were passed with it

    @staticmethod
    @abstractmethod
    def accepts(fitted: Foreign) -> bool: ...

    @abstractmethod
    def expected(self) -> Mapping[str, Expected]:
        """The columns that it is to be given, in order, and what it expects in each."""

    @abstractmethod
    def predict(self, features: pd.DataFrame, target: PredictionTarget) -> Array: ...

    def classes(self, outcome: str) -> Sequence[object] | None:
        """The values of the outcome that it tells apart, where it knows them. Otherwise it predicts the mean."""
        return None

    @property
    def name(self) -> str:
        return type(self.fitted).__name__

    def description(self) -> str:
        return described(self.fitted)

    def versions(self) -> dict[str, str]:
        return libraries_of(self.fitted)

    def unnamed_columns(self) -> InputError:
        return InputError(
            f"The {self.name} does not say which columns it was fitted to: fit it to a DataFrame, "
            "pass its predictors as the matrix that it takes, or pass it to reportgen.fit to have it fitted here."
        )


@contextmanager
def refusing(subject: Foreign, doing: str) -> Iterator[None]:
    """Turn whatever a user's object raises into a refusal."""
    try:
        yield
    except (InputError, MemoryError):
        raise
    except Exception as error:
        reason = (str(error).strip() or type(error).__name__).splitlines()[0]
        name = f'The function "{subject.__name__}"' if inspect.isroutine(subject) else type(subject).__name__
        raise InputError(f"{name} failed {doing} ({reason}): check it on these columns.") from error
