"""How often Jeffreys' test rejects a right grade under case-control sampling. A test ties these formulas to a run."""

import numpy as np
from scipy import stats

from reportgen.results.performance import FEWEST_SUBJECTS

PDS = np.array([0.0065, 0.0145, 0.029, 0.058, 0.119, 0.26])
SHARES = np.array([0.26, 0.21, 0.18, 0.19, 0.12, 0.04])
PREVALENCE = float(SHARES @ PDS)


def drawn(cases, controls, samples, seed=1):
    """The cases and the controls in each grade, as [samples, grades]."""
    random = np.random.default_rng(seed)
    of_cases = random.multinomial(cases, SHARES * PDS / PREVALENCE, samples)
    return of_cases, random.multinomial(controls, SHARES * (1 - PDS) / (1 - PREVALENCE), samples)


@np.errstate(all="ignore")
def p_values(cases, controls):
    """With the variance of a ratio in two strata."""
    n1, n0 = cases.sum(axis=1, keepdims=True), controls.sum(axis=1, keepdims=True)
    w1, w0 = PREVALENCE / n1, (1 - PREVALENCE) / n0
    total = cases * w1 + controls * w0
    rate = cases * w1 / total
    of_cases = (w1 * (1 - rate)) ** 2 * cases * (n1 - cases) / (n1 - 1)
    of_controls = (w0 * rate) ** 2 * controls * (n0 - controls) / (n0 - 1)
    kish = total**2 / (cases * w1**2 + controls * w0**2)
    size = np.where((cases > 0) & (controls > 0), rate * (1 - rate) * total**2 / (of_cases + of_controls), kish)
    df = np.maximum(cases + controls - (cases > 0) - (controls > 0), 1)
    size *= (stats.norm.ppf(0.975) / stats.t.ppf(0.975, df)) ** 2
    found = stats.beta.cdf(PDS, rate * size + 0.5, (1 - rate) * size + 0.5)
    return np.where(cases + controls < FEWEST_SUBJECTS, np.nan, found)


def rejected(cases, controls, samples=40_000):
    return (p_values(*drawn(cases, controls, samples)) < 0.05).mean(axis=0)


if __name__ == "__main__":
    for sizes in ((30, 100), (99, 219), (100, 1000), (1000, 1000)):
        print(sizes, (100 * rejected(*sizes)).round(1))
