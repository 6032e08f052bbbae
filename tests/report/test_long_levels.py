"""Long names of levels in the figures of a model."""

from functools import cache
from itertools import pairwise

import numpy as np
import pytest
from report.studies import formula, run, subjects

from reportgen.report.building import build_document
from reportgen.report.figures import style

LEVELS = (
    "all earlier loans at this bank were repaid on time",
    "critical account, or other loans held at another bank",
    "late payments in the past",
    "loans running and repaid duly so far",
    "no loans",
)


@cache
def figures(levels=LEVELS):
    rows = subjects().assign(history=np.resize(levels, 400))
    document = build_document(run(rows, model=[formula("age + history")]).results)
    return {each.key: each for each in document.figures}


def test_a_shortened_comparison_keeps_both_levels_and_the_word_between():
    said = [each.get_text() for each in figures()["coefficients"].drawn.axes[0].texts]
    pairs = [each.split(" vs ") for each in said if " vs " in each][1:]
    assert [high[:8] for high, _ in pairs] == [each[:8] for each in LEVELS[1:]]
    [reference] = {low for _, low in pairs}
    assert reference.startswith("all earlier")


def alike(length):
    return tuple(f"{letter} is a loan in a run of loans to a firm"[:length].strip() for letter in "abcde")


@pytest.mark.parametrize("levels", [LEVELS, *map(alike, (20, 23, 26, 29))])
def test_the_names_of_levels_stand_apart_under_an_effect_plot(levels):
    figure = figures(levels)["effects"].drawn
    with style.look():
        figure.draw_without_rendering()
        boxes = [each.get_window_extent() for each in figure.axes[-1].get_xticklabels()]
    gaps = [(right.x0 - left.x1) / figure.dpi * style.MM_PER_INCH for left, right in pairwise(boxes)]
    assert len(gaps) == 4
    assert min(gaps) > 2.5
    assert min(each.y0 for each in boxes) >= 0
