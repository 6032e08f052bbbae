"""Which rows belong to one subject."""

import numpy as np
import pandas as pd

from reportgen.data.sample import number_subjects
from reportgen.study.schema import Study


def subject_labels(study: Study, frame: pd.DataFrame) -> np.ndarray | None:
    """A number for each row, equal for the rows of one subject and -1 where that is unknown. None without ids."""
    data = study.data
    if data.id not in frame:
        return None
    if data.id_within in frame:
        pairs = frame.groupby([data.id_within, data.id], observed=True, sort=False)
        return pairs.ngroup().fillna(-1).to_numpy(int)
    ids = frame[data.id]
    return pd.factorize(ids)[0] if ids.dtype == float else ids.cat.codes.to_numpy()


def subjects_of(study: Study, frame: pd.DataFrame) -> np.ndarray | None:
    """Numbered from 0; None where every row is a subject of its own."""
    labels = subject_labels(study, frame)
    return None if labels is None else number_subjects(labels)
