from dataclasses import replace
from typing import get_args

import numpy as np
import pytest

from latentsig.analysis.common.outcomes import kind_of
from latentsig.analysis.common.outcomes.ordered import OrderedOutcome
from latentsig.analysis.common.outcomes.registry import KINDS
from latentsig.core.cohort import Kind, Trait

VALUES = np.array([0.0, 1, 1, 2])
STATUS = Trait("y", "binary", np.minimum(VALUES, 1), ("no", "yes"))


def test_every_kind_has_one_class():
    assert sorted(kind.name for kind in KINDS) == sorted(get_args(Kind))


@pytest.mark.parametrize(
    ("trait", "aim", "census", "meaning"),
    [
        (STATUS, "y (yes against no)", "no: 1, yes: 3", "Higher scores mean yes."),
        (Trait("y", "classes", VALUES, ("a", "b", "c")), "y", "a: 1, b: 2, c: 1", ""),
        (Trait("y", "ordered", VALUES, ("I", "II", "III")), "y", "I: 1, II: 2, III: 1", ""),
        (Trait("y", "continuous", VALUES), "y", "from 0 to 2", ""),
        (
            Trait("y", "survival", VALUES, event=VALUES == 2),
            "survival (y)",
            "1 event",
            "Higher scores mean higher risk.",
        ),
    ],
)
def test_each_kind_has_its_words(trait, aim, census, meaning):
    kind = kind_of(trait)
    assert (kind.aim(trait), kind.census(trait), kind.meaning(trait.levels)) == (aim, census, meaning)


def test_the_census_counts_a_patients_value_once():
    repeated = replace(STATUS, patients=np.array([0, 0, 0, 1]))
    assert kind_of(repeated).census(repeated) == "by patient, no: 1, yes: 2"


def test_a_grade_is_called_at_the_nearest_level():
    scores = np.array([[-0.7], [0.4], [0.6], [1.9], [7.0]])
    assert list(OrderedOutcome().calls(("I", "II", "III"), scores, None)) == [0, 0, 1, 2, 2]


def test_the_high_risk_third_fails_first():
    times = np.arange(1.0, 31)
    trait = Trait("t", "survival", times, event=np.ones(30, bool))
    risks = -times[:, None] + np.random.default_rng(0).normal(0, 0.8, (30, 1))
    curves = kind_of(trait).diagnose(trait, risks, None, None).curves
    assert [curve.name for curve in curves] == ["low risk (10)", "middle risk (10)", "high risk (10)"]
    assert curves[2].x.max() <= 12 and curves[0].x[1] >= 19
