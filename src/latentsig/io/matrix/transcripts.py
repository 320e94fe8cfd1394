"""Salmon and kallisto count transcripts, which are summed into genes."""

from dataclasses import replace
from pathlib import Path

from latentsig.core.journal import Journal
from latentsig.genes.identifiers import gene_within, is_transcript
from latentsig.io.knowledge.annotation import Annotation, read_annotation
from latentsig.io.matrix.grid import Grid


def by_gene(grid: Grid, annotation: Annotation | None, journal: Journal) -> Grid:
    """Each transcript's row under its gene's id, from `annotation`, the folder's own table or the transcript's id.

    The counts of one id are summed later, as for any gene on several rows.
    """
    if not grid.transcripts:
        return grid
    name = Path(grid.name).name
    if grid.transcript_map and not (annotation and annotation.transcripts):
        annotation = read_annotation(grid.transcript_map, journal)
    genes = [annotation.gene_of(id_) for id_ in grid.row_ids] if annotation else [""] * len(grid.row_ids)
    origin = Path(annotation.name).name if annotation and any(genes) else "their ids"
    genes = [gene or gene_within(id_) for gene, id_ in zip(genes, grid.row_ids, strict=True)]
    if not any(genes):
        if any(map(is_transcript, grid.row_ids)):
            journal.decide(
                f"{name}: its rows are transcripts, and were analysed as such. To sum them into genes, give a GTF or a"
                " table of transcript and gene as --annotation."
            )
        return grid
    known = sum(map(bool, genes))
    text = f"{name}: summed {known:,} transcripts into {len(set(genes) - {''}):,} genes, according to {origin}."
    if known < len(genes):
        text += f" {len(genes) - known:,} have no known gene, and keep their own ids."
    journal.decide(text)
    ids = [gene or id_ for gene, id_ in zip(genes, grid.row_ids, strict=True)]
    return replace(grid, row_ids=ids, symbols=annotation.names(ids) if annotation else None)
