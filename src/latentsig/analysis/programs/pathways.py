"""The genes at a unit's two ends, and the gene sets that are over-represented there."""

from collections.abc import Iterator, Sequence

import numpy as np
import pandas as pd

from latentsig.analysis.enrich.run import Membership, membership
from latentsig.core.arrays import Array, largest
from latentsig.core.cohort import GeneSets
from latentsig.core.recipe import EnrichmentSettings
from latentsig.stats.association import hypergeometric_tail

ENDS = {"high": 1, "low": -1}

_COLUMNS = ["unit", "end", "set", "collection", "size", "overlap", "p", "genes"]
# An end holds up to so many genes: those beyond this multiple of the weights' RMS, and this share of the largest one.
_MOST_GENES = 100
_RMS_MULTIPLE = 1.5
_SHARE_OF_LARGEST = 0.3
_SETS_AN_END = 4
_FEWEST_IN_SET = 3
# The chance that any end of any unit gets a set, if genes were independent.
_LEVEL = 0.05
# Sets with this share of the best one's log p describe the end about as well, and the most specific of them comes
# first.
_NEARLY_BEST = 0.6
_REGULATION = "regulation of"
# A set repeats an earlier one that has this share of its genes at the end, unless the end covers so much more of it.
_SHARED_GENES = 0.7
_MORE_SPECIFIC = 1.3


def end_of(weights: Array, sign: int) -> Array:
    """The genes at one end of a unit, strongest first."""
    sizes = np.abs(weights)
    least = max(min(_RMS_MULTIPLE * np.sqrt(np.mean(sizes**2)), sizes.max() / 2), _SHARE_OF_LARGEST * sizes.max())
    return largest(sign * weights, min(_MOST_GENES, int((sign * weights > least).sum())))


def _best_sets(end: Array, sets: Membership, genes: Array, most_p: float) -> Iterator[tuple]:
    hits = sets.by_gene[:, end].tocsr()
    overlap = np.diff(hits.indptr)
    tested = np.flatnonzero(overlap >= _FEWEST_IN_SET)
    p = hypergeometric_tail(overlap[tested], sets.sizes[tested], len(end), len(genes))
    passed = tested[p < most_p]
    log_p = np.log(p[p < most_p])
    nearly_best = log_p <= _NEARLY_BEST * log_p.min(initial=0)
    coverage = overlap[passed] / sets.sizes[passed]
    # A set of a process' regulators holds much of the process itself, whose name says more.
    regulation = np.array([_REGULATION in name.lower() for name in sets.names[passed]], bool)
    shown: list[tuple[set[int], float]] = []
    for place in np.lexsort((coverage * log_p, regulation, ~nearly_best)):
        row = passed[place]
        members = set(hits.indices[hits.indptr[row] : hits.indptr[row + 1]])
        repeats = (
            len(members & other) >= _SHARED_GENES * len(members) and coverage[place] < _MORE_SPECIFIC * other_coverage
            for other, other_coverage in shown
        )
        if not any(repeats):
            shown.append((members, coverage[place]))
            listed = ",".join(genes[end[sorted(members)]])
            yield sets.names[row], sets.collections[row], sets.sizes[row], overlap[row], np.exp(log_p[place]), listed
        if len(shown) == _SETS_AN_END:
            return


def unit_pathways(weights: pd.DataFrame, collections: Sequence[GeneSets], settings: EnrichmentSettings) -> pd.DataFrame:
    """The few distinct sets that best describe each end of each unit, among those that pass Bonferroni's correction
    over all sets and ends. `weights` is by gene label, and a label with several rows takes their mean."""
    weights = weights.groupby(level=0).mean()
    genes = weights.index.to_numpy(object)
    sets = membership(genes, collections, settings.min_size_for_lists, settings.max_size)
    most_p = _LEVEL / max(1, len(sets.names) * len(ENDS) * weights.shape[1])
    rows = []
    for unit in weights:
        for end, sign in ENDS.items():
            found = _best_sets(end_of(weights[unit].to_numpy(), sign), sets, genes, most_p)
            rows += [(unit, end, *row) for row in found]
    return pd.DataFrame(rows, columns=_COLUMNS)
