"""Normalising some samples, and choosing the genes that vary most among them."""

from dataclasses import dataclass

from latentsig.core.arrays import Array, LazyRows, Matrix, sample_rows
from latentsig.core.fitted import Normaliser
from latentsig.core.recipe import PreprocessSettings
from latentsig.preprocess.normalise import fit_normaliser, most_variable, normalise


@dataclass(frozen=True)
class VariableGenes:
    """`columns` are the chosen genes, among those that the normaliser keeps. `probe` holds the normalised samples
    that chose them, on all kept genes. `lazy` normalises any of the samples on the chosen genes."""

    normaliser: Normaliser
    columns: Array
    probe: Array
    lazy: LazyRows

    @property
    def probed_all(self) -> bool:
        return len(self.probe) == self.lazy.shape[0]

    def matrix(self) -> Array:
        """All the samples on the chosen genes, in memory."""
        return self.probe.take(self.columns, axis=1) if self.probed_all else self.lazy[:]


def choose_variable_genes(
    values: Matrix,
    rows: Array,
    scale: str,
    settings: PreprocessSettings,
    count: int,
    *,
    most_probed: int,
    batches: Array | None = None,
) -> VariableGenes:
    """Where `rows` are too many for the normaliser to fit on them all, at most `most_probed` choose the genes."""
    normaliser, probe = fit_normaliser(values, rows, scale, settings, batches)
    if probe is None:
        probe = normalise(normaliser, values, rows[sample_rows(len(rows), most_probed)], batches)
    columns = most_variable(normaliser, probe, count)
    lazy = LazyRows((len(rows), len(columns)), lambda at: normalise(normaliser, values, rows[at], batches, columns))
    return VariableGenes(normaliser, columns, probe, lazy)
