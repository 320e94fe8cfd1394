"""How units follow clinical traits."""

from dataclasses import dataclass

import pandas as pd

from latentsig.core.cohort import Trait


@dataclass(frozen=True, repr=False, eq=False)
class Associations:
    """`units` holds the variable units of `considered`; `traits` follow its rows."""

    associations: pd.DataFrame
    units: pd.DataFrame
    traits: tuple[Trait, ...]
    considered: int
    threshold: float

    def beyond(self, trait: str, sign: int) -> list[str]:
        """The positive or negative set: units whose correlation with a trait passes the threshold."""
        rows = self.associations
        return list(rows["unit"][(rows["trait"] == trait) & (rows["set"] == ("positive" if sign > 0 else "negative"))])
