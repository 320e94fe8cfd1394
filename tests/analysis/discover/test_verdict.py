import numpy as np
import pytest

from latentsig.analysis.common.performance import Null
from latentsig.analysis.discover.verdict import verdict_of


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
