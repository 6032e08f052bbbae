"""To accept a change of wording, run this file as a script from the tests folder: python -m study.test_refusals"""

import contextlib
import tempfile
from pathlib import Path

import pytest
from study.refused import CASES

from reportgen import InputError

SNAPSHOT = Path(__file__).with_name("refusals.txt")


def message(name):
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder), pytest.raises(InputError) as refusal:
        CASES[name]()
    return str(refusal.value)


@pytest.mark.parametrize("name", CASES)
def test_the_message_names_the_cause_and_the_way_out(name):
    kept = dict(entry.split("\n") for entry in SNAPSHOT.read_text(encoding="utf-8").strip().split("\n\n"))
    assert message(name) == kept[name]


if __name__ == "__main__":
    SNAPSHOT.write_text("\n".join(f"{name}\n{message(name)}\n" for name in CASES), encoding="utf-8")
