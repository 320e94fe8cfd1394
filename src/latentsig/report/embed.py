"""The page of `embed`."""

from functools import partial

from latentsig.analysis.embed.result import Embedding
from latentsig.plots import units
from latentsig.report import wording
from latentsig.report.page import Block, Chart, Page, Section, Table
from latentsig.report.units import ASSOCIATION_METHODS, association_blocks, unit_heatmap
from latentsig.report.wording import count


def embed_page(found: Embedding) -> Page:
    summary, recipe = found.unit_summary, found.recipe
    kept = summary[summary["kept"]]
    stability = kept["stability"].median()
    training: list[Block] = [
        Chart(
            "losses",
            partial(units.losses, found.losses),
            "On a split of the samples: a held-out loss that turns upward means that the model has begun to memorise.",
        ),
        Table("losses", found.losses.reset_index()),
    ]
    if found.tuning is not None:
        training.append(
            Chart(
                "tuning",
                partial(units.tuning, found.tuning),
                "The lowest point over all panels gave the settings of the final model.",
            )
        )
        training.append(
            Table("tuning", found.tuning.sort_values("held_out_loss"), "Mean losses over the splits, best first.")
        )
    spaces = {"The units' leading axes": found.plane, "The genes' principal components": found.components}
    model = (
        wording.variational(recipe.vae)
        if found.model == "vae"
        else wording.denoiser(recipe.autoencoder, len(found.weights))
    )
    return Page(
        f"{count(len(kept), 'distinct unit')} describe {count(len(found.units), 'sample')}",
        f"A linear map from the units recovers {found.explained['units']:.0%} of the variance of"
        f" {count(len(found.weights), 'gene')}; as many principal components, the most that can, recover"
        f" {found.explained['components']:.0%}.",
        "bad" if found.collapsed else "plain",
        [
            ("Units that vary and differ", f"{len(kept)} of {len(summary)}"),
            ("Median stability across seeds", f"{stability:.2f}"),
        ],
        [
            Section(
                "Units",
                [
                    unit_heatmap(found.heatmap),
                    Chart(
                        "unit_quality",
                        partial(units.unit_quality, summary),
                        "A good unit varies, repeats no other and comes back from another seed; grey ones are left out"
                        " of the other figures.",
                    ),
                    Table("unit_summary", summary, "Each unit's variance, redundancy and stability."),
                    Table("units", found.units.reset_index()),
                    Table("weights", found.weights),
                ],
            ),
            Section(
                "Clusters",
                [
                    Chart(
                        "samples",
                        partial(units.scatter, spaces, found.traits),
                        "Each point is a sample; groups that only the left panel separates are what the autoencoder"
                        " adds.",
                    ),
                    Table(
                        "agreement",
                        found.agreement,
                        "Adjusted Rand index of each trait with clusters of the units and of the components: 1 is a"
                        " perfect match, 0 is chance.",
                    ),
                    Table("clusters", found.clusters),
                    Table("components", found.components.reset_index()),
                ],
            ),
            Section("Traits", association_blocks(found.associated)),
            Section("Training", training),
        ],
        f"{wording.preprocessing(found.scale, recipe.preprocess, found.levelled)} {model} Samples were clustered"
        " on the units by Ward's"
        " method." + f" {ASSOCIATION_METHODS}" * bool(found.associated),
        ["Single units change with the seed. Interpret only those whose stability is high."] * bool(stability < 0.8),
    )
