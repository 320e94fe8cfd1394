"""How units follow clinical traits."""

from dataclasses import dataclass
from typing import Any

import pandas as pd

from latentsig.analysis.common.result import AnalysisResult, Tables, significant_rows
from latentsig.core.cohort import Trait


@dataclass(frozen=True, repr=False, eq=False)
class Associations(AnalysisResult):
    """`units` holds the variable units of `considered`; `traits` follow its rows."""

    associations: pd.DataFrame
    units: pd.DataFrame
    traits: tuple[Trait, ...]
    considered: int
    threshold: float

    def beyond(self, trait: str, sign: int) -> list[str]:
        """The positive or negative set: units whose correlation with a trait passes the threshold."""
        rows = self.associations
        side = "positive" if sign > 0 else "negative"
        return list(rows["unit"][(rows["trait"] == trait) & (rows["set"] == side)])

    @property
    def significant_units(self) -> int:
        """How many units follow at least one trait."""
        return int(significant_rows(self.associations)["unit"].nunique())

    @property
    def tables(self) -> Tables:
        if self.associations.empty:
            return {}
        return {"associations": self.associations}

    @property
    def findings(self) -> dict[str, Any]:
        sets = {
            trait.name: {"positive": self.beyond(trait.name, 1), "negative": self.beyond(trait.name, -1)}
            for trait in self.traits
        }
        return {"units": self.considered, "variable_units": self.units.shape[1], "sets": sets}
