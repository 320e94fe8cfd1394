"""The page of `embed`."""

from functools import partial

from latentsig.analysis.embed.result import Embedding
from latentsig.core.phrases import agreeing, count
from latentsig.plots import units
from latentsig.report import wording
from latentsig.report.cohorts import MATCHING, OVERLAP
from latentsig.report.page import Block, Chart, Page, Section, Step, Table
from latentsig.report.programs import METHODS, program_blocks
from latentsig.report.units import ASSOCIATION_METHODS, association_blocks, unit_heatmap

_NAMED = 3


def _units(found: Embedding) -> list[Block]:
    return [
        unit_heatmap(found.heatmap, found.programs),
        Chart(
            "unit_quality",
            "Quality of the units",
            partial(units.unit_quality, found.unit_summary),
            "A good unit varies, repeats no other and recurs in other patients; grey ones are left out of the other"
            " figures.",
        ),
    ]


def _clusters(found: Embedding) -> list[Block]:
    spaces = {"The units' leading axes": found.plane, "The genes' principal components": found.components}
    return [
        Chart(
            "samples",
            "Samples in two dimensions",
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
    blocks: list[Block] = [Chart("losses", "Loss during training", partial(units.losses, found.losses), reading)]
    if found.tuning is not None:
        reading = "The lowest point over all panels gave the settings of the final model."
        blocks.append(Chart("tuning", "Settings that were tried", partial(units.tuning, found.tuning), reading))
        blocks.append(Table("tuning", "Mean losses over the splits, best first."))
    return blocks


def _methods(found: Embedding) -> str:
    recipe = found.recipe
    sentences = [wording.preprocessing(found.scale, recipe.preprocess, found.levelled)]
    if found.saved.cohorts:
        sentences = [
            MATCHING,
            "Each gene was standardised within its cohort. A unit counts as found in a cohort if a fit to that"
            " cohort alone has it.",
        ]
    if found.model == "vae":
        sentences.append(wording.variational(recipe.vae))
    else:
        sentences.append(wording.denoiser(recipe.autoencoder, len(found.weights)))
    sentences.append(METHODS)
    sentences.append("Samples were clustered on the units by Ward's method.")
    if found.associated:
        sentences.append(ASSOCIATION_METHODS)
    return " ".join(sentences)


def _verdict(found: Embedding) -> tuple[str, str]:
    """The headline and the answer."""
    trusted = found.programs.trusted
    cohorts = found.saved.cohorts
    where = (
        f"two or more of {len(cohorts)} cohorts" if cohorts else f"both halves of {count(len(found.units), 'sample')}"
    )
    if trusted.empty:
        return (
            f"No gene program recurs in {where}",
            "The units describe these samples, but none is shown to hold in others.",
        )
    named_first = trusted.sort_values("pathways", key=lambda sets: sets == "", kind="stable")
    verb = agreeing(len(trusted), "recurs", "recur")
    return (
        f"{count(len(trusted), 'gene program')} {verb} in {where}",
        f"Among them: {'; '.join(named_first['name'][:_NAMED])}.",
    )


def embed_page(found: Embedding) -> Page:
    headline, answer = _verdict(found)
    facts = [("Units that vary and differ", f"{found.kept_units} of {len(found.unit_summary)}")]
    if len(flagged := found.programs.flagged):
        facts.append(
            ("Flagged", ", ".join(f"{flag} ({times})" for flag, times in flagged["flag"].value_counts().items()))
        )
    explained = f"{found.explained['units']:.0%} (principal components: {found.explained['components']:.0%})"
    facts.append((f"Variance of {count(len(found.weights), 'gene')} explained", explained))
    return Page(
        headline=headline,
        answer=answer,
        tone="bad" if found.collapsed else "plain",
        facts=facts,
        sections=[
            Section("Programs", [*program_blocks(found.programs), OVERLAP if found.saved.cohorts else ""]),
            Section("Samples and units", _units(found)),
            Section("Clusters", _clusters(found)),
            Section("Traits", association_blocks(found.associated)),
            Section("Training", _training(found)),
        ],
        methods=_methods(found),
        steps=[
            Step(
                "Test the programs against clinical columns, from this folder.",
                "latentsig associate units.tsv --samples SAMPLES --traits COLUMNS",
            ),
            Step("Measure the same programs in new samples.", "latentsig predict model.sig EXPR"),
        ],
    )
