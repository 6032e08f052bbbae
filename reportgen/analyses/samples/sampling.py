"""What each sample's sampling design is, and what it costs in precision."""

from collections.abc import Iterator

from reportgen.analyses.analysis import Analysis
from reportgen.results.sampling import SamplingSummary
from reportgen.results.tables import Results


def sampling_summaries(analysis: Analysis, results: Results) -> Iterator[SamplingSummary]:
    for sample in analysis.samples.by_name.values():
        sampling = sample.sampling
        if sampling is None:
            continue
        has_event = sample.response.has_event
        yield SamplingSummary(
            sample=sample.name,
            strata=sampling.stratum_count,
            units=sampling.unit_count,
            df=sampling.df,
            least_weight=sampling.weights.min(),
            greatest_weight=sampling.weights.max(),
            effective_rows=sampling.effective_size(),
            effective_events=None if has_event is None else sampling.effective_size(has_event),
        )
