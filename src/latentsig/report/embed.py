"""The page of `embed`."""

from functools import partial

from latentsig.analysis.embed.result import Embedding
from latentsig.plots import units
from latentsig.report import wording
from latentsig.report.page import Block, Chart, Page, Section, Table
from latentsig.report.units import ASSOCIATION_METHODS, association_blocks, unit_heatmap
from latentsig.report.wording import count


def _units(found: Embedding) -> list[Block]:
    return [
        unit_heatmap(found.heatmap),
        Chart(
            "unit_quality",
            partial(units.unit_quality, found.unit_summary),
            "A good unit varies, repeats no other and comes back from another seed; grey ones are left out of the other"
            " figures.",
        ),
        Table("unit_summary", "Each unit's variance, redundancy and stability."),
    ]


def _clusters(found: Embedding) -> list[Block]:
    spaces = {"The units' leading axes": found.plane, "The genes' principal components": found.components}
    return [
        Chart(
            "samples",
            partial(units.scatter, spaces, found.traits),
            "Each point is a sample; groups that only the left panel separates are what the autoencoder adds.",
        ),
        Table(
            "agreement",
            "Adjusted Rand index of each trait with clusters of the units and of the components: 1 is a perfect match,"
            " 0 is chance.",
        ),
    ]


def _training(found: Embedding) -> list[Block]:
    reading = "On a split of the samples: a held-out loss that turns upward means that the model has begun to memorise."
    blocks: list[Block] = [Chart("losses", partial(units.losses, found.losses), reading)]
    if found.tuning is not None:
        reading = "The lowest point over all panels gave the settings of the final model."
        blocks.append(Chart("tuning", partial(units.tuning, found.tuning), reading))
        blocks.append(Table("tuning", "Mean losses over the splits, best first."))
    return blocks


def _methods(found: Embedding) -> str:
    recipe = found.recipe
    sentences = [wording.preprocessing(found.scale, recipe.preprocess, found.levelled)]
    if found.model == "vae":
        sentences.append(wording.variational(recipe.vae))
    else:
        sentences.append(wording.denoiser(recipe.autoencoder, len(found.weights)))
    sentences.append("Samples were clustered on the units by Ward's method.")
    if found.associated:
        sentences.append(ASSOCIATION_METHODS)
    return " ".join(sentences)


def embed_page(found: Embedding) -> Page:
    answer = (
        f"A linear map from the units recovers {found.explained['units']:.0%} of the variance of"
        f" {count(len(found.weights), 'gene')}; as many principal components, the most that can, recover"
        f" {found.explained['components']:.0%}."
    )
    return Page(
        headline=f"{count(found.kept_units, 'distinct unit')} describe {count(len(found.units), 'sample')}",
        answer=answer,
        tone="bad" if found.collapsed else "plain",
        facts=[
            ("Units that vary and differ", f"{found.kept_units} of {len(found.unit_summary)}"),
            ("Median stability across seeds", f"{found.stability:.2f}"),
        ],
        sections=[
            Section("Units", _units(found)),
            Section("Clusters", _clusters(found)),
            Section("Traits", association_blocks(found.associated)),
            Section("Training", _training(found)),
        ],
        methods=_methods(found),
    )
