"""What the public functions accept."""

from collections.abc import Mapping, Sequence
from typing import Any, Protocol

import pandas as pd

from latentsig.core.recipe import Recipe
from latentsig.io.text.files import PathName


class AnnDataLike(Protocol):
    @property
    def obs_names(self) -> Any: ...


Expression = PathName | pd.DataFrame | AnnDataLike
TableSource = PathName | pd.DataFrame | pd.Series
RecipeSource = PathName | Recipe
GeneSource = TableSource | Sequence[str] | Mapping[str, float]
SetSource = PathName | Mapping[str, Sequence[str]]
Sets = SetSource | Sequence[SetSource] | None
