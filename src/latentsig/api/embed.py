"""`embed`."""

from dataclasses import dataclass
from typing import Any

from latentsig.analysis.common.sample_qc import find_patients, overview
from latentsig.analysis.embed import run as workflow
from latentsig.analysis.embed.result import Embedding
from latentsig.api.columns import traits_of
from latentsig.api.result import Result, write_back
from latentsig.api.run import started
from latentsig.api.types import Expression, RecipeSource, TableSource
from latentsig.core.errors import InputError, choose
from latentsig.io.cohorts import Where
from latentsig.io.samples.columns import Names, listed
from latentsig.io.text.files import PathName
from latentsig.report.embed import embed_page
from latentsig.report.page import Page


@dataclass(frozen=True, repr=False, eq=False)
class EmbedResult(Result, Embedding):
    """`units` is samples x units, `weights` genes x units, and `unit_summary` says which to trust."""

    def _page(self) -> Page:
        return embed_page(self)

    def _findings(self) -> dict[str, Any]:
        return {
            "model": self.model,
            "scale": self.scale,
            "samples": len(self.units),
            "units": {"trained": self.units.shape[1], "kept": int(self.unit_summary["kept"].sum())},
            "explained": self.explained,
            "loss": self.losses.iloc[-1].to_dict(),
            "collapsed": self.collapsed,
        }

    def to_anndata(self, data: Any, key: str = "latentsig") -> None:
        """Write the units to `data.obsm[key]` and the weights to `data.varm[key]`."""
        write_back(data, key, self.units, self.weights.set_index("gene"))


def embed(
    expr: Expression,
    samples: TableSource | None = None,
    *,
    model: str = "dae",
    latent: int | None = None,
    recipe: RecipeSource = "default",
    tune: bool = False,
    traits: Names = None,
    clusters: int = 3,
    id_column: str | None = None,
    missing: Names = None,
    where: Where = None,
    group: str | None = None,
    scale: str | None = None,
    annotation: TableSource | None = None,
    device: str = "cpu",
    scheduler: str | None = None,
    seed: int | None = None,
    threads: int | None = None,
    out: PathName | None = None,
    force: bool = False,
    quiet: bool = False,
) -> EmbedResult:
    """Learn latent units with a denoising (`dae`) or variational (`vae`) autoencoder. No outcome is needed.

    The keywords are the options of `latentsig embed`. `latent` is the number of units.
    """
    given = locals().copy()
    sized = (
        {"vae.latent": latent}
        if model == "vae"
        else {"autoencoder.units": latent, "autoencoder.samples_per_unit": latent and 0}
    )
    with started("embed", given, sized) as call:
        choose("--model", model, ("dae", "vae"))
        if clusters < 1:
            raise InputError(f"--clusters is {clusters}. Give 1 or more.")
        call.forbid("latent", "tune", "tuning chooses the number of units")
        run, (cohort, clinical) = call.run, call.cohort(streamed=True)
        profiles = overview(cohort, run.recipe.preprocess)
        cohort = find_patients(cohort, profiles, clinical.others(*listed(traits)), None, run.journal).cohort
        found = workflow.embed(
            cohort, model, tune, traits_of(clinical, traits), clusters, run.recipe, run.runner, run.journal
        )
        return call.finish(EmbedResult, found)
