"""Kinds of outcome. A new kind is a subclass of `OutcomeKind` and an entry in `registry.KINDS`."""

from latentsig.analysis.common.outcomes.base import OutcomeKind
from latentsig.analysis.common.outcomes.registry import kind_of, metric_of, metrics_by_cohort, strata_of, targets_of
from latentsig.analysis.common.outcomes.splitting import has_metric, shortage, stratified_folds

__all__ = [
    "OutcomeKind",
    "has_metric",
    "kind_of",
    "metric_of",
    "metrics_by_cohort",
    "shortage",
    "strata_of",
    "stratified_folds",
    "targets_of",
]
