"""Results about latent units."""

from dataclasses import dataclass
from typing import Any

import pandas as pd

from latentsig.analysis.associate.result import Associations
from latentsig.analysis.common.heatmaps import Heatmap
from latentsig.analysis.common.result import AnalysisResult, Tables
from latentsig.core.cohort import Trait
from latentsig.core.recipe import Recipe

# A lower median stability across seeds earns a caution.
_STABLE_UNITS = 0.8


@dataclass(frozen=True, repr=False, eq=False)
class Embedding(AnalysisResult):
    """`recipe` is what was finally trained, after any tuning. `plane` is the units' own two leading axes."""

    model: str
    scale: str
    levelled: bool
    traits: tuple[Trait, ...]
    recipe: Recipe
    units: pd.DataFrame
    weights: pd.DataFrame
    unit_summary: pd.DataFrame
    losses: pd.DataFrame
    tuning: pd.DataFrame | None
    components: pd.DataFrame
    plane: pd.DataFrame
    explained: dict[str, float]
    clusters: pd.DataFrame
    agreement: pd.DataFrame
    heatmap: Heatmap
    associated: Associations | None
    collapsed: bool

    @property
    def kept_units(self) -> int:
        """How many units vary and repeat no other."""
        return int(self.unit_summary["kept"].sum())

    @property
    def stability(self) -> float:
        """The median stability across seeds of the kept units."""
        kept = self.unit_summary[self.unit_summary["kept"]]
        return float(kept["stability"].median())

    @property
    def tables(self) -> Tables:
        tables = {
            "unit_summary": self.unit_summary,
            "units": self.units.reset_index(),
            "weights": self.weights,
            "agreement": self.agreement,
            "clusters": self.clusters,
            "components": self.components.reset_index(),
        }
        if self.associated:
            tables |= self.associated.tables
        tables["losses"] = self.losses.reset_index()
        if self.tuning is not None:
            tables["tuning"] = self.tuning.sort_values("held_out_loss")
        return tables

    @property
    def cautions(self) -> list[str]:
        if self.stability < _STABLE_UNITS:
            return ["Single units change with the seed. Interpret only those whose stability is high."]
        return []

    @property
    def findings(self) -> dict[str, Any]:
        return {
            "model": self.model,
            "scale": self.scale,
            "samples": len(self.units),
            "units": {"trained": self.units.shape[1], "kept": self.kept_units},
            "explained": self.explained,
            "loss": self.losses.iloc[-1].to_dict(),
            "collapsed": self.collapsed,
        }
