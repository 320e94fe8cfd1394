import numpy as np
import pytest

from latentsig.analysis.common.performance import Null
from latentsig.analysis.discover.cross_validation import cross_validate, repeated_folds
from latentsig.analysis.discover.scores import SIGNATURE, FittedScores
from latentsig.analysis.discover.study import Study
from latentsig.analysis.discover.verdict import assess, verdict_of
from latentsig.core.cohort import Trait
from latentsig.core.parallel import Runner


def null(as_good, runs):
    return Null(0.8, np.array([0.9] * as_good + [0.5] * (runs - as_good)), (as_good + 1) / (runs + 1))


@pytest.mark.parametrize(
    ("permutation", "confounded", "panels", "verdict"),
    [
        (null(4, 99), False, null(5, 100), "signature"),
        (null(5, 99), False, null(0, 100), "none"),
        (null(5, 99), True, null(0, 0), "none"),
        (null(0, 99), False, null(6, 100), "not_specific"),
        (null(0, 99), True, null(6, 100), "confounded"),
        (null(0, 99), True, null(0, 0), "confounded"),
        (null(0, 19), False, null(0, 19), "signature"),
        (null(0, 99), False, null(0, 0), "untested"),
        (null(0, 99), False, null(0, 5), "untested"),
        (null(0, 0), False, null(0, 100), "untested"),
        (null(0, 9), False, null(0, 100), "untested"),
        (null(4, 9), False, null(0, 100), "none"),
    ],
)
def test_verdicts(permutation, confounded, panels, verdict):
    assert verdict_of(permutation, confounded, panels, 0.05) == verdict


class Constant:
    """A score that knows nothing."""

    genes = np.array([100, 101])

    def predict(self, x):
        return np.full((len(x), 1), 0.5)

    def refit_and_predict(self, x, outcome, test_x, recipe, seed):
        assert x.shape[1] == len(self.genes)
        return self.predict(test_x)


def test_each_named_score_has_its_own_nulls_and_verdict(cohort, quick, monkeypatch):
    both = property(lambda scores: {SIGNATURE: scores.signature, "constant": Constant()})
    monkeypatch.setattr(FittedScores, "by_name", both)
    matrix, table = cohort
    outcome = Trait("status", "binary", (table["status"] == "case").to_numpy(float), ("control", "case"))
    study = Study(matrix.T.to_numpy(np.float32), "log", np.ones(300, bool), np.arange(60), outcome, quick)
    validation = cross_validate(study, repeated_folds(study), Runner())
    assert assess(SIGNATURE, study, validation, []).verdict == "signature"
    constant = assess("constant", study, validation, [])
    assert (constant.verdict, constant.performance.value) == ("none", 0.5)
    assert list(constant.permutation.values) == [0.5] * 19
    assert list(constant.random_panels.values) == [0.5] * 30
