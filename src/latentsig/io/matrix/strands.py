"""STAR counts each gene three times: for an unstranded library, and for each direction of a stranded one."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from latentsig.core.arrays import Array
from latentsig.core.journal import Journal

STRANDS = ["unstranded", "stranded_first", "stranded_second"]
_WORDS = ("unstranded", "forward-stranded", "reverse-stranded")
# An unstranded library has half its reads in each direction, and a stranded one nearly all in one.
_STRANDED = 0.8


def strand_of(genes: Sequence[str], counts: Array) -> int:
    """The column of `counts` that fits the library. Counting one direction sends the other's reads to N_noFeature."""
    if "N_noFeature" not in genes:
        return 0
    either, first, second = counts[genes.index("N_noFeature")]
    forward = second - either
    reverse = first - either
    if not forward + reverse > 0:
        return 0
    share = forward / (forward + reverse)
    if 1 - _STRANDED < share < _STRANDED:
        return 0
    strand = 1 if share > 0.5 else 2
    # The right column keeps nearly all the genes' reads. Where it does not, the tallies are not these genes'.
    totals = counts[[not gene.startswith("N_") for gene in genes]].sum(axis=0)
    return strand if 2 * totals[strand] >= totals[0] else 0


def common_strand(name: str, strands: Sequence[int], journal: Journal) -> int:
    """One column for all samples. Only the unstranded one is valid for every kind of library."""
    census = Counter(strands)
    if len(census) == 1:
        strand = strands[0]
        journal.decide(
            f"{Path(name).name}: read STAR's {_WORDS[strand]} counts (column {STRANDS[strand]}), according to its"
            " summary counts."
        )
        return strand
    kinds = ", ".join(f"{census[strand]} {_WORDS[strand]}" for strand in sorted(census))
    journal.decide(f"{Path(name).name}: read STAR's unstranded counts, since the libraries differ ({kinds}).")
    journal.caution(
        f"The libraries differ in strandedness ({kinds}). Name the kind of library with --batch or --covariates."
    )
    return 0
