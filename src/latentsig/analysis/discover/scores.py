"""The two scores that are validated. Each is fitted in every fold and permutation, gets random panels of its own,
and has its own verdict."""

from dataclasses import dataclass

from latentsig.analysis.discover.fit import FittedSignature, fit_signature
from latentsig.analysis.discover.formula.data import FormulaData
from latentsig.analysis.discover.formula.fit import FittedFormula, fit_formula
from latentsig.analysis.discover.study import FORMULA, SIGNATURE, Fold
from latentsig.core.arrays import Array
from latentsig.core.cohort import Trait
from latentsig.core.recipe import Recipe


@dataclass(frozen=True)
class FittedScores:
    signature: FittedSignature
    formula: FittedFormula

    def predict(self, fold: Fold) -> dict[str, Array]:
        """For the fold's test samples, by the name of the score."""
        return {SIGNATURE: self.signature.predict(fold.test_x), FORMULA: self.formula.predict(fold.test_raw)}


def fit_scores(data: FormulaData, outcome: Trait, recipe: Recipe, seed: int) -> FittedScores:
    signature = fit_signature(data.training, outcome, recipe, seed)
    return FittedScores(signature, fit_formula(data, outcome, signature, recipe.formula))


def refitted_predictions(fold: Fold, outcome: Trait, seed: int) -> dict[str, Array]:
    """The tested scores for the fold's test samples, had its training samples this outcome."""
    recipe = fold.study.recipe
    if SIGNATURE in fold.study.tested or recipe.formula.from_model:
        return fit_scores(fold.formula_data, outcome, recipe, seed).predict(fold)
    return {FORMULA: fit_formula(fold.formula_data, outcome, None, recipe.formula).predict(fold.test_raw)}
