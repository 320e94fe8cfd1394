"""Each unit's card: its name, genes, pathways and traits, and whether to believe it."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from latentsig.analysis.common.result import Tables, significant_rows
from latentsig.analysis.programs.flags import flag_units
from latentsig.analysis.programs.latent import LatentUnits
from latentsig.analysis.programs.pathways import ENDS, end_of, unit_pathways
from latentsig.analysis.programs.recurrence import Refit, found_in, recurrence
from latentsig.core.arrays import Array
from latentsig.core.cohort import GeneSets, Trait
from latentsig.core.recipe import Recipe
from latentsig.core.seeds import generator
from latentsig.models.encoding import encode
from latentsig.stats.basics import correlation

_GENES_AN_END = 10
_GENES_A_NAME = 3
_TRAITS_A_UNIT = 3
_SET_PREFIX = re.compile(r"^(HALLMARK|REACTOME|KEGG|GOBP|GOCC|GOMF|WP|BIOCARTA|PID)_")
_SET_ID = re.compile(r"%.*| \(GO:\d+\)$| R-HSA-\d+$")


@dataclass(frozen=True)
class UnitEvidence:
    """What units are described from. `x` holds some samples on the model's genes, whose `labels` are given, and
    `groups` their patients. `cohorts` has each of several cohorts' samples by name. `units` has all samples, and the
    `technical` columns follow its rows."""

    latent: LatentUnits
    labels: Array
    x: Array
    groups: Array
    units: pd.DataFrame
    technical: Sequence[Trait]
    refit: Refit
    cohorts: dict[str, Array]


@dataclass(frozen=True)
class Programs:
    """`summary` has a row for each unit, and `pathways` for each of their best gene sets."""

    summary: pd.DataFrame
    pathways: pd.DataFrame

    @property
    def trusted(self) -> pd.DataFrame:
        """The units that stand as biology: they recur, repeat no other, and have no flag."""
        summary = self.summary
        return summary[summary["kept"] & summary["recurs"] & (summary["flag"] == "")]

    @property
    def flagged(self) -> pd.DataFrame:
        return self.summary[self.summary["kept"] & (self.summary["flag"] != "")]

    @property
    def titles(self) -> dict[str, str]:
        """Each unit with its name."""
        return dict(zip(self.summary["unit"], self.summary["unit"] + " " + self.summary["name"], strict=True))

    @property
    def tables(self) -> Tables:
        return {"unit_summary": self.summary, "unit_pathways": self.pathways}

    @property
    def findings(self) -> dict[str, object]:
        return {
            "recurring": dict(zip(self.trusted["unit"], self.trusted["name"], strict=True)),
            "flagged": dict(zip(self.flagged["unit"], self.flagged["flag"], strict=True)),
        }


def _readable(name: str) -> str:
    """A set's name without its database's prefix or id."""
    name = _SET_ID.sub("", _SET_PREFIX.sub("", name))
    if "_" in name and " " not in name:
        name = name.replace("_", " ").capitalize()
    return name[:1].upper() + name[1:] if name[1:2].islower() else name


def _leading(weights: Array, labels: Array, sign: int) -> list[str]:
    return list(dict.fromkeys(labels[end_of(weights, sign)]))[:_GENES_AN_END]


def _name(high: list[str], low: list[str], pathways: pd.DataFrame, flagged_as: str) -> str:
    """By the best set of the high end, or else of the low one; always with the genes that lead there."""
    genes = ", ".join((high or low)[:_GENES_A_NAME])
    if flagged_as:
        return f"{flagged_as} ({genes})"
    if pathways.empty:
        return genes or "No genes"
    best = pathways.iloc[0]
    if best["end"] == "high":
        return f"{_readable(best['set'])} ({genes})"
    return f"{genes}, against {_readable(best['set'])}"


def _traits(associations: pd.DataFrame | None, unit: str) -> str:
    if associations is None:
        return ""
    own = significant_rows(associations[associations["unit"] == unit]).head(_TRAITS_A_UNIT)
    return "; ".join(
        f"{row.trait} (rho {row.statistic:.2f})" if row.test == "spearman" else f"{row.trait} (q {row.q:.1g})"
        for row in own.itertuples()
    )


def _reproducibility(evidence: UnitEvidence, recipe: Recipe) -> dict[str, Array]:
    order = np.argsort(-evidence.latent.variances, kind="stable")
    back = np.argsort(order)
    weights = evidence.latent.weights[:, order]
    least = recipe.units.min_recurrence
    random = generator(recipe.seed, "halves")
    agreement = recurrence(weights, evidence.x, evidence.groups, evidence.refit, random)[back]
    if not evidence.cohorts:
        return {"recurrence": agreement, "recurs": agreement >= least}
    found = found_in(weights, list(evidence.cohorts.values()), evidence.refit, least)[:, back]
    names = np.array(list(evidence.cohorts), object)
    return {
        "recurrence": agreement,
        "recurs": found.sum(axis=0) > 1,
        "cohorts": found.sum(axis=0),
        "found_in": np.array([",".join(names[own]) for own in found.T], object),
    }


def _unclaimed(flagged: Array) -> Array:
    """Marks the genes that lead none of these units."""
    free = np.ones(len(flagged), bool)
    for weights in flagged.T:
        for sign in ENDS.values():
            free[end_of(weights, sign)] = False
    return free


def describe_programs(
    evidence: UnitEvidence, associations: pd.DataFrame | None, collections: Sequence[GeneSets], recipe: Recipe
) -> Programs:
    """A flagged unit gets no pathways, since they would pass for its meaning, and its genes name no other unit."""
    latent = evidence.latent
    names = latent.names
    labels = evidence.labels
    samples = evidence.units.index.to_numpy(object)
    flags, flagged_as = flag_units(latent.weights, labels, evidence.units.to_numpy(), samples, evidence.technical)
    plain = pd.DataFrame(latent.weights, labels, names).loc[_unclaimed(latent.weights[:, flags != ""]), flags == ""]
    pathways = unit_pathways(plain, collections, recipe.enrichment)

    rows = []
    for unit, weights, flag, called in zip(names, latent.weights.T, flags, flagged_as, strict=True):
        high, low = (_leading(weights, labels, sign) for sign in ENDS.values())
        own = pathways[pathways["unit"] == unit]
        sets = [_readable(row.set) + (" (low end)" if row.end == "low" else "") for row in own.itertuples()]
        rows.append(
            {
                "unit": unit,
                "name": _name(high, low, own, called),
                "flag": flag,
                "top_genes": ",".join(high),
                "bottom_genes": ",".join(low),
                "pathways": "; ".join(sets),
                "traits": _traits(associations, unit),
            }
        )
    units = encode(latent.encoder, evidence.x)
    summary = pd.DataFrame(rows).assign(
        variance=latent.variances,
        explained=(correlation(evidence.x, units) ** 2).mean(axis=0),
        **_reproducibility(evidence, recipe),
        kept=np.isin(names, names[latent.usable]),
        redundancy=np.abs(correlation(units, units) - np.diag(units.std(axis=0) > 0)).max(axis=1),
    )
    return Programs(summary, pathways)
