"""A user's own ranking or list against gene sets, with what they should know of the test."""

from collections.abc import Sequence

import pandas as pd

from latentsig.analysis.enrich.inputs import labels_of
from latentsig.analysis.enrich.result import Enrichment
from latentsig.analysis.enrich.run import annotated_genes, enrich_lists, enrich_rankings, merged_rankings
from latentsig.core.arrays import Array
from latentsig.core.cohort import GeneSets
from latentsig.core.errors import InputError, examples
from latentsig.core.journal import Journal
from latentsig.core.parallel import Runner
from latentsig.core.phrases import count
from latentsig.core.recipe import Recipe
from latentsig.io.knowledge.annotation import Annotation


def _note_untested(collections: Sequence[GeneSets], found: Enrichment, journal: Journal) -> None:
    tested = set(found.enrichment["collection"])
    if untested := [collection.name for collection in collections if collection.name not in tested]:
        journal.caution(
            f"No set of {examples(untested)} was tested, since none has a usable number of these genes. Check its "
            "kind of id, --min-size and --max-size."
        )


def gsea(
    rankings: pd.DataFrame,
    collections: Sequence[GeneSets],
    annotation: Annotation | None,
    recipe: Recipe,
    runner: Runner,
    journal: Journal,
) -> Enrichment | None:
    """A collection in the ranking's own kind of id is matched as written, as other GSEA tools do."""
    parts = []
    if as_written := [collection for collection in collections if collection.as_written]:
        parts.append(enrich_rankings(rankings, as_written, recipe, runner))
    if by_symbol := [collection for collection in collections if not collection.as_written]:
        labels = labels_of(list(rankings.index), annotation, journal)
        parts.append(enrich_rankings(rankings.set_axis(labels), by_symbol, recipe, runner))
    tested = [part for part in parts if part]
    if not tested:
        return None
    found = merged_rankings(tested)
    _note_untested(collections, found, journal)
    return found


def over_representation(
    labels: Array, background: Array | None, collections: Sequence[GeneSets], recipe: Recipe, journal: Journal
) -> Enrichment | None:
    if background is None:
        journal.caution(
            "No --background was given, so all genes in the sets are used as the background. This favours sets that"
            " are expressed in the tissue."
        )
        background = annotated_genes(collections)
    if outside := sorted(set(labels) - set(background)):
        journal.note(f"Left out {count(len(outside), 'listed gene')} that the background lacks: {examples(outside)}.")
    found = enrich_lists({"genes": labels}, background, collections, recipe)
    if found:
        _note_untested(collections, found, journal)
    return found


def nothing_to_test(name: str, genes: list[str] | pd.DataFrame, recipe: Recipe) -> InputError:
    """The error for a list or a ranking that meets no set."""
    limits = recipe.enrichment
    ids = genes if isinstance(genes, list) else genes.index
    smallest = limits.min_size_for_lists if isinstance(genes, list) else limits.min_size
    return InputError(
        f"{name}: its genes ({examples(ids)}) overlap no set of {smallest} to {limits.max_size} known genes. Give"
        " --annotation if they are probes, or lower --min-size."
    )
