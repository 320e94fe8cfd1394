"""What `embed` returns."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from latentsig.analysis.embed.result import Embedding
from latentsig.api.results.base import Result, write_back
from latentsig.core.recipe import Recipe
from latentsig.io.signature.file import save_signature
from latentsig.report.embed import embed_page
from latentsig.report.page import Page


@dataclass(frozen=True, repr=False, eq=False)
class EmbedResult(Result, Embedding):
    """`units` is samples x units, `weights` genes x units, and `unit_summary` says which to trust."""

    def _page(self) -> Page:
        return embed_page(self)

    def _recipe_used(self) -> Recipe:
        return self.recipe

    def _write_extras(self, folder: Path) -> None:
        save_signature(self.saved, folder / "model.sig")

    def to_anndata(self, data: Any, key: str = "latentsig") -> None:
        """Write the units to `data.obsm[key]` and the weights to `data.varm[key]`."""
        write_back(data, key, self.units, self.weights.set_index("gene"))
