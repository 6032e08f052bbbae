"""Settings of scores, tests and cut-offs that are each valid but do not go together."""

from collections.abc import Iterator

from reportgen.errors import setting
from reportgen.study.schema import ModelSettings, Study

_SCALES_BY_SETTING = {
    "higher": ("score",),
    "bands": ("score", "log-hazard"),
    "positive": ("yes-no",),
}


def scale_problems(study: Study, model: ModelSettings) -> Iterator[str]:
    """Each follows the model's name."""
    if model.scale and not (model.prediction or (model.equation and model.scale == "score")):
        yield f"has {setting('scale')}, which goes only with {setting('prediction')}: take it out."
    for key, scales in _SCALES_BY_SETTING.items():
        if getattr(model, key) not in (None, []) and model.scale not in scales:
            yield f"has {setting(key)}, which goes only with {setting('scale', scales[0])}: set that, or take it out."
    if model.indeterminate and not model.prediction:
        yield f"has {setting('indeterminate')}, which goes only with {setting('prediction')}: take it out."
    if model.scale == "log-hazard" and not study.outcome.time:
        yield (
            f"holds log hazards, but the outcome has no follow-up times: give {setting('time')}, or set "
            f"{setting('scale', 'score')} to judge only how it ranks."
        )
    takes_baseline = model.scale == "log-hazard" or (model.equation and not model.scale)
    if model.baseline_survival is not None and not takes_baseline:
        yield (
            f"has {setting('baseline_survival')}, which goes only with {setting('equation')} or "
            f"{setting('scale', 'log-hazard')}: take it out."
        )
    yield from _cutoff_problems(model)


def _cutoff_problems(model: ModelSettings) -> Iterator[str]:
    if model.cutoffs and model.gives == "yes-no":
        yield f"says only yes or no, so it has no cut-off to set: leave out {setting('cutoffs')}."
    if model.bands and model.gives == "predictions":
        yield f"gives risks, whose {setting('bands')} belong under [decision]: move them there."
    if model.gives == "predictions" and not all(0 < each < 1 for each in model.cutoffs or ()):
        yield (
            f"gives risks, so its {setting('cutoffs')} lie between 0 and 1: correct them, or set "
            f"{setting('scale', 'score')} if it gives a score."
        )


def decision_problems(study: Study) -> Iterator[str]:
    decision = study.decision
    if all(model.gives != "predictions" for model in study.model):
        for key in ("cutoffs", "bands"):
            if getattr(decision, key):
                yield (
                    f"The {setting(key)} under [decision] are risks, which no model here gives: put those of a score "
                    "under its [[model]], in its own units."
                )
    if decision.target is None:
        return
    if len(decision.target.model_dump(exclude_none=True)) != 1:
        yield f"One cut-off can be chosen for one {setting('target')}: give either a sensitivity or a specificity."
    if not study.data.development:
        yield (
            f"A cut-off for a {setting('target')} is chosen in development data, since choosing it in the rows that "
            f"judge it would flatter it: give `development` under [data], or state the cut-off in {setting('cutoffs')}."
        )
    if not any(study.target_of(model) for model in study.model):
        yield f"Every model has its own cut-offs or says only yes or no: leave out {setting('target')}."
