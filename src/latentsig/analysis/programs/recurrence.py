"""Whether a unit is found again in other patients. That it comes back from another seed says little."""

from collections.abc import Callable, Sequence

import numpy as np

from latentsig.core.arrays import Array
from latentsig.models.sparse import thresholded
from latentsig.stats.basics import correlation, normal_scores, unit_columns

# Samples x genes, and a name for the seed, give genes x units.
Refit = Callable[[Array, str], Array]

# Units are compared on the genes whose weight exceeds this multiple of their weights' RMS.
_THRESHOLD = 1.5
# Genes go together in other samples if the variance of their sum is so many standard errors above independence.
_COHERENT_Z = 3
_FEWEST_TO_REFIT = 5


def _strong_parts(weights: Array) -> Array:
    return thresholded(weights.astype(np.float64), _THRESHOLD)


def _standardised(x: Array) -> Array:
    return unit_columns(normal_scores(x))


def _coherent(parts: Array, own: Array, z: Array) -> Array:
    """For each column of `parts`, whether its genes go together in these samples, which it was not fitted to, by more
    than any earlier one of the `own` units explains. Two fits can also agree on a single gene, or on a few of a
    stronger program's."""
    sums = z @ parts.astype(z.dtype)
    unexplained = 1 - np.tril(correlation(sums, z @ own.astype(z.dtype)) ** 2, -1).max(axis=1)
    expected = np.maximum(z.any(axis=0) @ parts**2, 1e-12)
    return (sums**2).sum(axis=0) * unexplained / expected > 1 + _COHERENT_Z * np.sqrt(2 / (len(z) - 1))


def _matches(own: Array, other: Array) -> Array:
    """For each of the `own` units, the closest of the `other` ones, turned the same way."""
    cosines = own.T @ other
    closest = np.abs(cosines).argmax(axis=1)
    return other[:, closest] * np.sign(cosines[np.arange(len(closest)), closest])


def _agreement(own: Array, first: Array, second: Array) -> Array:
    """The least of the three cosines among a unit and its two matches."""
    pairs = ((first, second), (own, first), (own, second))
    return np.min([(one * other).sum(axis=0) for one, other in pairs], axis=0).clip(0, 1)


def recurrence(weights: Array, x: Array, groups: Array, refit: Refit, random: np.random.Generator) -> Array:
    """From 0 to 1: how well a unit's matches in two halves of the patients agree with each other, and with it.

    The halves are fitted apart, so what they share is not the noise of these samples. It is 0 unless each
    match's genes go together in the other half, and NaN with too few patients. The strongest units come first.
    """
    patients = random.permutation(np.unique(groups))
    if len(patients) < 2 * _FEWEST_TO_REFIT:
        return np.full(weights.shape[1], np.nan)
    first = np.isin(groups, patients[::2])
    own = _strong_parts(weights)
    of_first = _matches(own, _strong_parts(refit(x[first], "first")))
    of_second = _matches(own, _strong_parts(refit(x[~first], "second")))
    coherent = _coherent(of_first, own, _standardised(x[~first])) & _coherent(of_second, own, _standardised(x[first]))
    return _agreement(own, of_first, of_second) * coherent


def found_in(weights: Array, cohorts: Sequence[Array], refit: Refit, least: float) -> Array:
    """Cohorts x units: whether a fit to that cohort alone has the unit.

    A unit that was fitted to all can echo one cohort's noise, so a cohort's match must agree with another's. A unit
    that has no such pair is found in the one cohort that matches it best, if that matches it at all.
    """
    own = _strong_parts(weights)
    matches = np.array([_matches(own, _strong_parts(refit(x, f"cohort {code}"))) for code, x in enumerate(cohorts)])
    with_own = (matches * own).sum(axis=1)
    by_unit = matches.transpose(2, 0, 1)
    alike = (by_unit @ by_unit.transpose(0, 2, 1) >= least) & ~np.eye(len(matches), dtype=bool)
    close = with_own >= least
    # Cohorts x other cohorts x units.
    holds = np.array([[_coherent(parts, own, z) for parts in matches] for z in map(_standardised, cohorts)])
    alike &= holds.transpose(2, 0, 1)
    found = close & (alike & close.T[:, None]).any(axis=2).T
    return np.where(found.any(axis=0), found, close & (with_own == with_own.max(axis=0)))
