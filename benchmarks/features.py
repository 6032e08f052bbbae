"""Time each feature through the command and the API, on a small and a large file. Run it on an idle machine.

    python benchmarks/features.py [--write]

`--write` puts the table in docs/performance.md.
"""

from dataclasses import dataclass, field

import numpy as np
import pandas as pd
import pyreadstat
from cohorts import HORIZON, cohort, right_side
from sklearn.ensemble import RandomForestClassifier
from speed import COMMAND, process, seconds
from tables import duration, publish_parts

import reportgen

ROWS = (800, 30_000)
RIGHT = right_side(12)
BINARY = f"event ~ {RIGHT}"
GAPPY = BINARY.replace("x0", "gappy")
SURVIVAL = f"Surv(years, died) ~ {RIGHT}"
AT_HORIZON = {"horizon": HORIZON}


@dataclass(frozen=True)
class Feature:
    formula: str | None = BINARY  # None scores a column
    settings: dict = field(default_factory=dict)
    source: str = "data.csv"
    output: str = "out.json"

    def through_command(self):
        job = ["score", self.source] if self.formula is None else ["fit", self.source, self.formula]
        flags = [part for name, value in self.settings.items() for part in _flags(name, value)]
        return process(*COMMAND, *job, *flags, "-o", self.output)[0]

    def through_api(self, **saving):
        job = reportgen.score if self.formula is None else reportgen.fit
        given = [self.source] if self.formula is None else [self.source, self.formula]
        return seconds(lambda: job(*given, progress=False, **self.settings).save(self.output, **saving))


def _flags(name, value):
    if value is True:
        return [f"--{name}"]
    if isinstance(value, dict):
        return [part for key, each in value.items() for part in (f"--{name}", f"{key}={each}")]
    return [f"--{name}", ",".join(map(str, value)) if isinstance(value, list) else str(value)]


def _scored(output="out.json", **settings):
    return Feature(None, {"outcome": "event", "prediction": "risk", **settings}, output=output)


FEATURES = {
    "logistic (the unit)": Feature(),
    "linear": Feature(f"amount ~ {RIGHT}"),
    "Cox": Feature(SURVIVAL, AT_HORIZON),
    "Cox, three horizons": Feature(SURVIVAL, {"horizon": [1, 3, HORIZON]}),
    "Cox with strata": Feature(f"{SURVIVAL} + strata(region)", AT_HORIZON),
    "competing risks": Feature(f"Surv(years, cause) ~ {RIGHT}", {**AT_HORIZON, "event": 1, "competing": 2}),
    **{method: Feature(settings={"method": method}) for method in ("firth", "ridge", "lasso", "tree")},
    "lasso, Cox": Feature(SURVIVAL, {**AT_HORIZON, "method": "lasso"}),
    "backward selection": Feature(settings={"select": "backward"}),
    "splines and an interaction": Feature(BINARY.replace("x0 + x1 + x2", "rcs(x0, 4) + x1 * x2")),
    "points chart": Feature(settings={"points": True}),
    "single imputation": Feature(GAPPY, {"missing": "impute"}),
    "multiple imputation": Feature(GAPPY, {"missing": "multiple"}),
    "sampling design": Feature(settings={"sampling": {"weights": "weight", "strata": "region"}}),
    "derived columns and exclusions": Feature(settings={"derive": {"gap": "x0 - x1"}, "exclude": {"far": "gap > 3"}}),
    "2 subgroups": Feature(settings={"subgroups": "x2"}),
    "12 subgroups": Feature(settings={"subgroups": "centre"}),
    "12 clusters": Feature(settings={"cluster": "centre"}),
    "repeated subjects": Feature(settings={"id": "patient"}),
    "10 repeats": Feature(settings={"repeats": 10}),
    "bands": Feature(settings={"bands": 0.3}),
    "a cut-off for a target": Feature(settings={"target": {"sensitivity": 0.9}}),
    "scoring a column": _scored(),
    "scoring, with periods and grades": _scored(period="year", grade="grade"),
    **{f"from {kind}": Feature(source=f"data.{kind}") for kind in ("csv.gz", "xlsx", "parquet", "sav", "dta")},
    "to html": Feature(output="out.html"),
    "to docx": Feature(output="out.docx"),
    "manuscript, to pdf": Feature(settings={"outline": "manuscript"}, output="out.pdf"),
    "device report, to pdf": _scored("out.pdf", outline="diagnostic", cutoffs=0.3),
    "bank report, to pdf": _scored("out.pdf", outline="credit", period="year", grade="grade"),
    "to pdf": Feature(output="out.pdf"),
}


def varied(rows):
    """Not the data that the kernels were tuned on: other columns, groups, gaps and competing events."""
    frame = cohort(rows, 12, seed=7)
    return frame.assign(
        centre=frame.index // 2 % 12,
        region=frame.index % 4,
        patient=frame.index // 2,
        year=2018 + frame.index % 7,
        weight=1 + frame.index % 5,
        grade=np.array(list("ABCDEF"))[pd.qcut(frame["risk"], 6, labels=False)],
        cause=frame["died"] * (1 + (frame.index % 3 == 0)),
        gappy=frame["x0"].where(frame.index % 6 > 0),
    )


def _save_in_all_formats(frame):
    frame.to_csv("data.csv", index=False)
    frame.to_csv("data.csv.gz", index=False)
    frame.to_excel("data.xlsx", index=False)
    frame.to_parquet("data.parquet")
    pyreadstat.write_sav(frame, "data.sav")
    pyreadstat.write_dta(frame, "data.dta")


def features():
    table = {}
    for rows in ROWS:
        _save_in_all_formats(varied(rows))
        Feature(settings={"compare": "tree", "bootstrap": 0}, output="out.pdf").through_api()  # loads the libraries
        command = table[f"command, {rows:,} rows"] = {}
        api = table[f"API, {rows:,} rows"] = {}
        for name, feature in FEATURES.items():
            runs = range(5 if feature == Feature() else 1)  # every cell is divided by the unit
            command[name] = np.median([feature.through_command() for _ in runs])
            api[name] = np.median([feature.through_api() for _ in runs])
        command["export"] = Feature(settings={"export": "package"}).through_command()
        api["export"] = Feature().through_api(export="package")
        command["verify of a pdf"] = process(*COMMAND, "verify", "out.pdf")[0]
        api["verify of a pdf"] = seconds(lambda: reportgen.verify("out.pdf"))
        api["random forest"] = Feature(settings={"method": RandomForestClassifier()}).through_api()
    times = pd.DataFrame(table)
    ratios = (times / times.iloc[0]).map(lambda ratio: "–" if pd.isna(ratio) else f"{ratio:.1f}x")
    ratios.iloc[0] = times.iloc[0].map(duration)
    return ratios.rename_axis("feature")


if __name__ == "__main__":
    publish_parts((features,), __doc__)
