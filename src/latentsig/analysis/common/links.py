"""From a formula's sums to scores like the model's, for any kind of outcome."""

from latentsig.analysis.common.outcomes import kind_of
from latentsig.core.arrays import Array
from latentsig.core.cohort import Trait
from latentsig.core.fitted import Linear
from latentsig.core.recipe import FormulaSettings
from latentsig.models.formula import fit_class_link, fit_number_link


def fit_link(sums: Array, outcome: Trait, settings: FormulaSettings, shrinkage: float = 1.0) -> Linear:
    """A link always rises, so it never turns a formula round."""
    kind = kind_of(outcome)
    if kind.predicts_probabilities:
        return fit_class_link(sums, kind.targets(outcome), settings.cut_to_midpoint)
    return fit_number_link(sums, kind.targets(outcome), shrinkage)
