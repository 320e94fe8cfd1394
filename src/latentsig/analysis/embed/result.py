"""Results about latent units."""

from dataclasses import dataclass
from typing import Any

import pandas as pd

from latentsig.analysis.associate.result import Associations
from latentsig.analysis.common.heatmaps import Heatmap
from latentsig.analysis.common.result import AnalysisResult, Tables
from latentsig.analysis.programs.summary import Programs
from latentsig.core.cohort import Trait
from latentsig.core.recipe import Recipe
from latentsig.core.signature import UnitModel


@dataclass(frozen=True, repr=False, eq=False)
class Embedding(AnalysisResult):
    """`saved` is what `predict` takes. `recipe` is what was finally trained, after any tuning. `plane` is the units'
    own two leading axes."""

    model: str
    scale: str
    levelled: bool
    traits: tuple[Trait, ...]
    recipe: Recipe
    units: pd.DataFrame
    weights: pd.DataFrame
    programs: Programs
    saved: UnitModel
    overlap: pd.DataFrame | None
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
    def unit_summary(self) -> pd.DataFrame:
        """Each unit's name, genes and pathways, and whether to trust it."""
        return self.programs.summary

    @property
    def associations(self) -> pd.DataFrame | None:
        """Every kept unit against every trait, if any were named."""
        return self.associated.associations if self.associated else None

    @property
    def kept_units(self) -> int:
        """How many units vary and repeat no other."""
        return int(self.unit_summary["kept"].sum())

    @property
    def tables(self) -> Tables:
        tables = {
            **self.programs.tables,
            "units": self.units.reset_index(),
            "weights": self.weights,
            "agreement": self.agreement,
            "clusters": self.clusters,
            "components": self.components.reset_index(),
        }
        if self.associated:
            tables |= self.associated.tables
        if self.overlap is not None:
            tables["shared_patients"] = self.overlap
        tables["losses"] = self.losses.reset_index()
        if self.tuning is not None:
            tables["tuning"] = self.tuning.sort_values("held_out_loss")
        return tables

    @property
    def cautions(self) -> list[str]:
        if self.unit_summary["recurrence"].isna().all():
            return [
                "There are too few patients to split into halves, so the units could not be checked in other patients."
            ]
        return []

    @property
    def findings(self) -> dict[str, Any]:
        return {
            "model": self.model,
            "scale": self.scale,
            "samples": len(self.units),
            "units": {"trained": self.units.shape[1], "kept": self.kept_units},
            "programs": self.programs.findings,
            "cohorts": self.saved.cohorts,
            "explained": self.explained,
            "loss": self.losses.iloc[-1].to_dict(),
            "collapsed": self.collapsed,
        }
