"""The example that starts from one raw file, against the same steps in R (survival 3.8-12, rms).

d <- read.csv("registry.csv"); d$a <- d$age / 365.25; d$y <- d$time / 365.25
d$late <- as.Date(d$diag, "%d.%m.%Y") >= as.Date("1998-01-01")
d <- subset(d, a >= 18 & a < 90 & stage != 99)  # and stage != 3, for the sensitivity analysis
early <- subset(d, !late); later <- subset(d, late); k <- quantile(early$a, c(.05, .35, .65, .95))
later$lp <- predict(coxph(Surv(y, stat) ~ rcs(a, k) + sex + factor(stage) + site, early), later)
concordance(Surv(pmin(y, 5), stat * (y <= 5)) ~ lp, later, reverse = TRUE)
"""

from pathlib import Path

import pytest

import reportgen

STUDY = Path(__file__).parents[1] / "examples" / "colorectal_cancer" / "study.toml"


def test_the_cohort_and_its_validation_agree_with_r():
    report = reportgen.run(STUDY, jobs=1)
    assert report.samples[["rows", "used", "events"]].to_numpy().tolist() == [[3205, 2933, 2490], [2766, 2611, 2078]]
    assert report.flow.query("reason == 'Aged 90 or over'").left.tolist() == [3178, 2729]
    wanted = "model == 'model' and sample == '1998–2000' and name == 'c'"
    assert report.measures.query(wanted).estimate.item() == pytest.approx(0.731235003, abs=1e-8)
    again = report.sensitivity_analyses.query(f"{wanted} and analysis == 'Without stage 3'")
    assert again.estimate.item() == pytest.approx(0.656237448, abs=1e-8)
