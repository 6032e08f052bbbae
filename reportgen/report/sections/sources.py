"""The works that the report cites."""

from collections.abc import Iterable

from reportgen.prose.text import Cite, Emphasis, spans
from reportgen.report.document import Block, Paragraph, References, Section

# Authors and title; journal; year, volume and pages.
_SOURCES = {
    "archer": (
        "Archer L, Snell KIE, Ensor J, et al. Minimum sample size for external validation of a clinical prediction "
        "model with a continuous outcome.",
        "Stat Med",
        "2021;40:133–46",
    ),
    "breiman": (
        "Breiman L, Friedman JH, Olshen RA, Stone CJ.",
        "Classification and Regression Trees.",
        "Wadsworth, 1984",
    ),
    "calibration": (
        "Van Calster B, Nieboer D, Vergouwe Y, et al. A calibration hierarchy for risk models was defined: from "
        "utopia to empirical data.",
        "J Clin Epidemiol",
        "2016;74:167–76",
    ),
    "competing": (
        "van Geloven N, Giardiello D, Bonneville EF, et al. Validation of prediction models in the presence of "
        "competing risks: a guide through modern methods.",
        "BMJ",
        "2022;377:e069249",
    ),
    "decision": (
        "Vickers AJ, Elkin EB. Decision curve analysis: a novel method for evaluating prediction models.",
        "Med Decis Making",
        "2006;26:565–74",
    ),
    "delong": (
        "DeLong ER, DeLong DM, Clarke-Pearson DL. Comparing the areas under two or more correlated receiver "
        "operating characteristic curves: a nonparametric approach.",
        "Biometrics",
        "1988;44:837–45",
    ),
    "firth": ("Firth D. Bias reduction of maximum likelihood estimates.", "Biometrika", "1993;80:27–38"),
    "glmnet": (
        "Friedman J, Hastie T, Tibshirani R. Regularization paths for generalized linear models via coordinate "
        "descent.",
        "J Stat Softw",
        "2010;33(1):1–22",
    ),
    "harrell": (
        "Harrell FE, Lee KL, Mark DB. Multivariable prognostic models: issues in developing models, evaluating "
        "assumptions and adequacy, and measuring and reducing errors.",
        "Stat Med",
        "1996;15:361–87",
    ),
    "hazards": (
        "Grambsch PM, Therneau TM. Proportional hazards tests and diagnostics based on weighted residuals.",
        "Biometrika",
        "1994;81:515–26",
    ),
    "ici": (
        "Austin PC, Steyerberg EW. The Integrated Calibration Index (ICI) and related metrics for quantifying the "
        "calibration of logistic regression models.",
        "Stat Med",
        "2019;38:4051–65",
    ),
    "ici_survival": (
        "Austin PC, Harrell FE, van Klaveren D. Graphical calibration curves and the integrated calibration index "
        "(ICI) for survival models.",
        "Stat Med",
        "2020;39:2714–42",
    ),
    "knapp": (
        "Knapp G, Hartung J. Improved tests for a random effects meta-regression with a single covariate.",
        "Stat Med",
        "2003;22:2693–710",
    ),
    "ledell": (
        "LeDell E, Petersen M, van der Laan M. Computationally efficient confidence intervals for cross-validated "
        "area under the ROC curve estimates.",
        "Electron J Stat",
        "2015;9:1583–607",
    ),
    "optimism": (
        "Efron B. Estimating the error rate of a prediction rule: improvement on cross-validation.",
        "J Am Stat Assoc",
        "1983;78:316–31",
    ),
    "riley_development": (
        "Riley RD, Ensor J, Snell KIE, et al. Calculating the sample size required for developing a clinical "
        "prediction model.",
        "BMJ",
        "2020;368:m441",
    ),
    "riley_validation": (
        "Riley RD, Debray TPA, Collins GS, et al. Minimum sample size for external validation of a clinical "
        "prediction model with a binary outcome.",
        "Stat Med",
        "2021;40:4230–51",
    ),
    "stability": (
        "Riley RD, Collins GS. Stability of clinical prediction models developed using statistical or machine "
        "learning methods.",
        "Biom J",
        "2023;65:e2200302",
    ),
    "ties": (
        "Efron B. The efficiency of Cox's likelihood function for censored data.",
        "J Am Stat Assoc",
        "1977;72:557–65",
    ),
    "tripod": (
        "Collins GS, Moons KGM, Dhiman P, et al. TRIPOD+AI statement: updated guidance for reporting clinical "
        "prediction models that use regression or machine learning methods.",
        "BMJ",
        "2024;385:e078378",
    ),
    "uno": (
        "Uno H, Cai T, Pencina MJ, et al. On the C-statistics for evaluating overall adequacy of risk prediction "
        "procedures with censored survival data.",
        "Stat Med",
        "2011;30:1105–17",
    ),
    "updating": (
        "Vergouwe Y, Nieboer D, Oostenbrink R, et al. A closed testing procedure to select an appropriate method for "
        "updating prediction models.",
        "Stat Med",
        "2017;36:4529–39",
    ),
}


def references_section(blocks: Iterable[Block]) -> Section:
    """The works that these blocks' paragraphs cite, in order of first mention."""
    cites = (
        span for block in blocks if isinstance(block, Paragraph) for span in spans(block.text) if isinstance(span, Cite)
    )
    found = {key: _SOURCES[key] for cite in cites for key in cite.keys}
    entries = tuple(
        (key, (f"{work} ", Emphasis(journal), f" {issue}.")) for key, (work, journal, issue) in found.items()
    )
    return Section("references", "References", (References(entries),), numbered=False)
