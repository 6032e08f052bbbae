from dataclasses import fields

import pytest

from reportgen.audit.compare import RowDifference
from reportgen.audit.corrections import CORRECTIONS
from reportgen.audit.releases import Release
from reportgen.results.tables import ROW_TYPES
from reportgen.version import VERSION


@pytest.mark.parametrize("correction", CORRECTIONS, ids=lambda each: each.sentence[:30])
def test_a_correction_names_a_release_and_real_tables_and_fields(correction):
    assert Release("0.1.0").precedes(correction.version)
    assert not Release(correction.version).is_later
    for reach in correction.reaches:
        tables = [ROW_TYPES[table] for table in reach.tables if table != "outcome"]
        assert set(reach.fields) <= {None, *(each.name for table in tables for each in fields(table))}


@pytest.mark.parametrize("version", [VERSION, "99.0.0", "0.0.1", "0.1", ""])
def test_only_a_release_that_was_made_before_a_correction_gains_from_it(version):
    assert not any(Release(version).precedes(each.version) for each in CORRECTIONS)


@pytest.mark.parametrize(("estimate", "is_explained"), [(1, True), (0.9, False)])
def test_the_upper_limit_of_a_perfect_score_is_withdrawn_by_a_correction(estimate, is_explained):
    [correction] = [each for each in CORRECTIONS if each.sentence.startswith("Intervals stay inside")]
    row = {"name": "auc", "estimate": estimate}
    change = RowDifference(table="measures", row=row, field="upper", what="", stored=1.0, recomputed=None)
    assert correction.covers(None, change) == is_explained
