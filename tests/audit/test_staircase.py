import pytest

from reportgen.audit.compare import ResultsComparison

CORNERS = [(0.0, 0.0), (0.0, 0.5), (0.3, 0.5), (0.6, 0.9), (1.0, 1.0)]


def changes(extra):
    def curve(points):
        return {"curves": [{"model": "m", "sample": "s", "name": "roc", "x": x, "y": y} for x, y in points]}

    return ResultsComparison().of(curve([*CORNERS[:2], *extra, *CORNERS[2:]]), curve(CORNERS)).changes


@pytest.mark.parametrize("extra", [[(0.1, 0.5 + 1e-16)], [(1e-17, 0.5)], [(0.1, 0.5), (0.1, 0.5), (0.2, 0.5 - 1e-16)]])
def test_points_that_the_last_bit_left_on_a_straight_stretch_do_not_count(extra):
    assert changes(extra) == []


@pytest.mark.parametrize("extra", [[(0.1, 0.9)], [(0.4, 0.5)], [(0.1, 0.5001)]])
def test_a_point_off_the_curve_does(extra):
    assert changes(extra)


@pytest.mark.parametrize(
    ("stored", "differences"), [("0.14584017938989327", 0), ("0.1458401793898933", 0), ("0.14585", 2), ("any", 2)]
)
def test_the_last_digits_of_a_chosen_cutoff_do_not_count(stored, differences):
    point = {"model": "m", "sample": "s", "name": "roc_cutoffs", "x": 0.4, "y": 0.9}
    theirs, ours = ({"curves": [point | {"group": cutoff}]} for cutoff in (stored, "0.14584017938989327"))
    assert len(ResultsComparison().of(theirs, ours).changes) == differences
