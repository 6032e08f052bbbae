import numpy as np
from clinic import clinic
from scipy.special import expit, logit

import reportgen


def test_a_key_of_fifty_models_leaves_room_for_its_panel():
    frame = clinic(150)
    columns = {f"risk{place}": expit(logit(frame["risk"]) + np.sin(frame["age"] + place)) for place in range(50)}
    report = reportgen.score(frame.assign(**columns), outcome="died", prediction=list(columns), jobs=1)
    figure = report.figure("decision")
    assert figure.axes[0].get_position().height * figure.get_figheight() > 1.5  # inches
    assert "risk49" in report._repr_html_()
