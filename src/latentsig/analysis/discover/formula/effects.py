"""Each gene's effect, as a formula should believe it, and the candidates that follow from those."""

from dataclasses import dataclass

import numpy as np
import scipy

from latentsig.analysis.discover.candidates import GeneTests
from latentsig.analysis.discover.formula.data import FormulaData
from latentsig.core.arrays import Array, largest
from latentsig.core.recipe import FormulaSettings
from latentsig.stats.basics import unit_columns

# A gene's effect counts in full if it is among this share of the surest.
_SUREST = 0.01
# Added to a gene's variance in its z, in median variances.
_VARIANCE_FLOOR = 0.1
_FEWEST_A_SIDE = 3
# In median variances. The next laboratory may not have the platform that all the training cohorts shared.
_LEAST_DISAGREEMENT = 0.5
# One direction is empty if no more than twice as many genes pass this z as would by chance.
_SUGGESTIVE_Z = 2.5


@dataclass(frozen=True)
class GeneEffects:
    """For every column of the normalised matrix, in log units. `sizes` and `z` are genes x targets.

    `variances` are what the outcome leaves unexplained, and `typical` is their median. `disagreement` is the variance
    to expect of a gene's level between laboratories.
    """

    sizes: Array
    z: Array
    variances: Array
    typical: float
    disagreement: Array


def _disagreement(data: FormulaData, typical: float, settings: FormulaSettings) -> Array:
    """Assumed alike for all genes, until several cohorts show it. Each gene's own is then shrunk toward their mean."""
    freedom = np.maximum((~np.isnan(data.offsets)).sum(axis=0) - 1, 0)
    if not freedom[data.usable].any():
        return np.full(len(freedom), settings.platform_variance)
    squares = np.nansum(data.offsets**2, axis=0)
    prior = max(squares[data.usable].sum() / freedom[data.usable].sum(), _LEAST_DISAGREEMENT * typical)
    return settings.offset_weight * (squares + settings.offset_prior * prior) / (freedom + settings.offset_prior)


def _toward_programs(data: FormulaData, centred: Array, share: float) -> Array:
    """Targets with a `share` of what the programs predict of them added, so that a gene gains if its whole program
    moves with it. Slopes on them keep their size."""
    fitted = unit_columns(data.programs @ (data.programs.T @ centred))
    mixed = unit_columns(centred) + share * fitted
    return mixed * (mixed * centred).sum(axis=0) / np.maximum((mixed**2).sum(axis=0), 1e-30)


def gene_effects(data: FormulaData, targets: Array, tests: GeneTests, settings: FormulaSettings) -> GeneEffects:
    """A slope on each target, scaled down where it is unsure."""
    training = data.training.data
    spread = training.latent_space.normaliser.spread.astype(np.float64)
    centred = _toward_programs(data, targets - targets.mean(axis=0), settings.program_prior)
    squares = np.maximum((centred**2).sum(axis=0), 1e-30)
    sizes = (centred / squares).T.astype(np.float32) @ training.x * spread

    freedom = max(1, len(targets) - 1 - tests.terms)
    variances = np.maximum(training.squares - tests.explained, 0) * spread**2 / freedom
    typical = max(float(np.median(variances[data.measured > 0])), 1e-12)
    z = sizes * np.sqrt(squares[:, None] / (variances + _VARIANCE_FLOOR * typical))
    surest = np.quantile(np.abs(z), 1 - _SUREST, axis=1, keepdims=True)
    sureness = np.minimum(1, np.abs(z) / np.maximum(surest, 1e-30))
    return GeneEffects((sizes * sureness).T, z.T, variances, typical, _disagreement(data, typical, settings))


def _only_direction(z: Array) -> int:
    """1 if genes plainly rise and none seem to fall, -1 for the reverse, and otherwise 0."""
    clear = np.sqrt(2 * np.log(len(z) + 1))
    by_chance = len(z) * scipy.special.ndtr(-_SUGGESTIVE_Z)
    for direction in (1, -1):
        along = direction * z
        others_move = along.min() < -clear or (along < -_SUGGESTIVE_Z).sum() > 2 * by_chance + _FEWEST_A_SIDE
        if (along > clear).sum() >= _FEWEST_A_SIDE and not others_move:
            return direction
    return 0


def candidate_genes(
    data: FormulaData, effects: GeneEffects, proposed: Array, settings: FormulaSettings
) -> tuple[Array, Array]:
    """The candidates, and the effects that their weights are to follow. The model has `proposed` some, best first.

    A gene must move by more than laboratories disagree about it. Where all move one way, the stablest genes stand on
    the other side, with no effect of their own.
    """
    usable = data.usable
    noise = np.sqrt(effects.variances[usable] + effects.disagreement[usable] + 1e-30)
    merits = effects.sizes[usable] / noise[:, None]
    from_model = proposed[np.isin(proposed, usable)][: settings.from_model]
    direction = _only_direction(effects.z[usable, 0]) if merits.shape[1] == 1 else 0
    if direction:
        moving = np.union1d(usable[largest(direction * merits[:, 0], settings.genes)], from_model)
        moving = moving[direction * effects.sizes[moving, 0] > 0]
        resting = np.setdiff1d(usable, moving)
        training = data.training.data
        unrest = training.squares[resting] * training.latent_space.normaliser.spread[resting] ** 2
        unrest = (unrest + len(training.x) * effects.disagreement[resting]) / data.measured[resting] ** 2
        references = resting[largest(-unrest, settings.genes)]
        return np.append(moving, references), np.vstack([effects.sizes[moving], np.zeros((len(references), 1))])

    a_side = max(_FEWEST_A_SIDE, settings.genes // merits.shape[1])
    ends = [usable[largest(sign * column, a_side)] for column in merits.T for sign in (1, -1)]
    genes = np.unique(np.concatenate([from_model, *ends]))
    return genes, effects.sizes[genes]
