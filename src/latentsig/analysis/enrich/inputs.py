"""The labels by which genes meet gene sets, networks and papers."""

import numpy as np

from latentsig.core.arrays import Array
from latentsig.core.journal import Journal
from latentsig.genes.identifiers import note_species, to_symbols
from latentsig.io.knowledge.annotation import Annotation


def labels_of(genes: list[str], annotation: Annotation | None, journal: Journal) -> Array:
    """Current symbols where they are known, and otherwise the ids themselves."""
    given = None if annotation is None else annotation.symbols_for(genes, journal)
    symbols = to_symbols(genes, given)
    note_species(given or genes, journal)
    journal.note(f"{np.mean(symbols != ''):.0%} of {len(genes):,} genes have a current symbol.")
    return np.where(symbols == "", np.array(genes, object), symbols)
