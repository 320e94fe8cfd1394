"""Whether a score is a finding: better than chance, not confounded, and better than random genes."""

from collections.abc import Sequence
from dataclasses import dataclass

from latentsig.analysis.common.confounders import OutOfFoldScores, Suspect, check_confounding
from latentsig.analysis.common.performance import Confounding, Null, Performance
from latentsig.analysis.discover.cross_validation import CrossValidation
from latentsig.analysis.discover.study import Study
from latentsig.core.signature import Verdict


@dataclass(frozen=True)
class Assessment:
    """One score's performance, its tests and what follows from them."""

    performance: Performance
    permutation: Null
    random_panels: Null
    confounding: Confounding
    verdict: Verdict


def verdict_of(permutation: Null, confounded: bool, panels: Null, alpha: float) -> Verdict:
    """A test with too few runs ever to be passed decides nothing, unless it is plainly failed."""
    if permutation.p > alpha:
        return "none" if permutation.exceeded else "untested"
    if confounded:
        return "confounded"
    if panels.share_as_good > alpha:
        return "not_specific"
    return "signature" if (len(panels.values) + 1) * alpha >= 1 else "untested"


def assess(name: str, study: Study, validation: CrossValidation, suspects: Sequence[Suspect]) -> Assessment:
    """The named score against its nulls. Each of their runs was cross-validated once, not as many times as the score,
    so they scatter more than a like mean would, and p errs on the large side."""
    alpha = study.recipe.evaluation.alpha
    nulls = validation.nulls[name]
    performance = validation.performance(validation.metrics(name))
    permutation = Null.of(performance.value, nulls.permuted)
    panels = Null.of(performance.value, nulls.panels)
    if permutation.p > alpha:
        # Where there is no signal, there is none to explain.
        suspects = []
    observed = [OutOfFoldScores(study.outcome, scores) for scores in validation.by_repeat(name)]
    confounding = check_confounding(suspects, observed, nulls.shuffled, study.groups, alpha)
    verdict = verdict_of(permutation, confounding.confounded, panels, alpha)
    return Assessment(performance, permutation, panels, confounding, verdict)
