"""What speaks of one section alone, and so falls silent when that section is left out."""

from collections.abc import Collection

# The keys of sentences, or their first parts. Internal and external validation keep their Methods, since the
# summary rests on them.
SENTENCES = {
    "assumptions": ("methods.check.", "methods.models.influence"),
    "bedside": ("bedside.methods.",),
    "clusters": ("methods.further.clusters", "methods.further.small_clusters"),
    "comparison": ("methods.further.comparison",),
    "criteria": ("methods.further.criteria",),
    "decisions": ("methods.measures.decision",),
    "horizons": ("horizons.methods.several",),
    "periods": tuple(f"monitoring.methods.{name}" for name in ("periods", "drift", "cusum", "false_alarms")),
    "required_sizes": ("methods.design.development_size", "methods.design.validation_size"),
    "risk_bands": ("methods.further.bands",),
    "sensitivity": ("methods.sensitivity.",),
    "subgroups": ("methods.further.subgroups",),
    "updating": ("methods.further.updating",),
}
# The codes of findings. One that is serious is printed even so.
FINDINGS = {
    "assumptions": ("non_linear", "non_proportional_hazards", "non_constant_variance", "influential_subjects"),
    "clusters": ("heterogeneous_clusters",),
    "decisions": ("no_net_benefit", "harmful_cutoff"),
    "risk_bands": ("band_understated",),
    "subgroups": ("subgroup_worse",),
    "updating": ("update_chosen",),
}


def silenced(table: dict[str, tuple[str, ...]], hidden: Collection[str]) -> tuple[str, ...]:
    return tuple(name for section, names in table.items() if section in hidden for name in names)
