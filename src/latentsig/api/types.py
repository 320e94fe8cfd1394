"""What the public functions accept. Tables are described by protocols, so that `--help` need not import pandas."""

from collections.abc import Mapping, Sequence
from os import PathLike
from typing import TYPE_CHECKING, Any, Protocol, Union

if TYPE_CHECKING:
    import latentsig


class AnnDataLike(Protocol):
    @property
    def obs_names(self) -> Any: ...


class PandasLike(Protocol):
    """A DataFrame or a Series."""

    @property
    def iloc(self) -> Any: ...


PathName = str | PathLike[str]
Names = str | Sequence[object] | None
Conditions = str | Sequence[str] | Mapping[str, Any] | None
Expression = PathName | PandasLike | AnnDataLike
TableSource = PathName | PandasLike
CohortsSource = TableSource | Mapping[str, Any]
RecipeSource = Union[PathName, "latentsig.Recipe"]
SignatureSource = Union[PathName, "latentsig.Signature", "latentsig.UnitModel"]
GeneSource = TableSource | Sequence[str] | Mapping[str, float]
SetSource = PathName | Mapping[str, Sequence[str]]
