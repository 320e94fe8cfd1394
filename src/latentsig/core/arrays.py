"""Names for array types, and the rule for working through a large matrix in pieces."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any, Literal, Protocol

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]

_BLOCK_CELLS = 1 << 20
_CACHED_CELLS = 1 << 17


class Matrix(Protocol):
    """Samples x genes, in memory or on disk. Indexing by rows gives an array."""

    @property
    def shape(self) -> tuple[int, ...]: ...

    def __getitem__(self, rows: Any, /) -> Any: ...


def blocks(length: int, width: int, cells: int = _BLOCK_CELLS) -> Iterator[slice]:
    """Slices of `length` rows that keep temporaries of `width` columns small. They never depend on the thread count."""
    step = max(1, cells // max(1, width))
    return (slice(start, min(start + step, length)) for start in range(0, length, step))


@dataclass(frozen=True)
class LazyRows:
    """A matrix whose rows are computed, or read from disk, when they are asked for."""

    shape: tuple[int, ...]
    read: Callable[[Array], Array]

    def __getitem__(self, rows: Any, /) -> Array:
        return self.read(np.arange(self.shape[0])[rows])


@dataclass(frozen=True)
class SharedRows:
    """Some `rows` of a matrix that many fits share, with as much of an array's behaviour as a fit needs.

    Leaving one of fifty cohorts out would otherwise copy nearly the whole matrix, on every thread.
    """

    matrix: Array
    rows: Array

    # Makes NumPy hand `array @ self` to `__rmatmul__`.
    __array_ufunc__ = None

    @property
    def shape(self) -> tuple[int, int]:
        return len(self.rows), self.matrix.shape[1]

    @property
    def dtype(self) -> np.dtype[Any]:
        return self.matrix.dtype

    def __len__(self) -> int:
        return len(self.rows)

    def __getitem__(self, rows: Any, /) -> Array:
        return self.matrix[self.rows[rows]]

    def __rmatmul__(self, left: Array) -> Array:
        padded = np.zeros((*left.shape[:-1], len(self.matrix)), self.dtype)
        padded[..., self.rows] = left
        return padded @ self.matrix

    def take(self, columns: Array, axis: Literal[1]) -> Array:
        taken = np.empty((len(self), len(columns)), self.dtype)
        for block in blocks(*taken.shape):
            rows = self.rows[block]
            span = self.matrix[rows.min() : rows.max() + 1]
            taken[block] = span.take(columns, axis=axis)[rows - rows.min()]
        return taken

    def mean(self, axis: Literal[0]) -> Array:
        return np.full(len(self), 1 / len(self)) @ self


Rows = Array | SharedRows


def sample_rows(count: int, most: int) -> Array:
    """At most `most` ascending indices below `count`, the same on every call.

    They are drawn at random: ids often alternate, as in `P1-N`, `P1-T`, so a stride could miss a whole class.
    """
    if count <= most:
        return np.arange(count)
    return np.sort(np.random.default_rng(0).choice(count, most, replace=False))


def known_means(x: Array, axis: int = 0) -> Array:
    """As `np.nanmean`, without its warning where there is no value."""
    counts = (~np.isnan(x)).sum(axis=axis)
    return np.nansum(x, axis=axis) / np.where(counts > 0, counts, np.nan)


def row_medians(x: Array) -> Array:
    """As `np.nanmedian(x, axis=1)`, which is many times slower. NaN for a row without values."""
    ordered = np.array(x, order="C")
    ordered.sort(axis=1)
    observed = (~np.isnan(ordered)).sum(axis=1)
    rows = np.arange(len(ordered))
    lower = ordered[rows, np.maximum(observed - 1, 0) // 2]
    upper = ordered[rows, observed // 2]
    return (lower + upper) / 2


def largest(scores: Array, count: int) -> Array:
    """Indices of the `count` largest scores, best first. Ties go to the lower index."""
    if not 0 < count < len(scores):
        return np.argsort(-scores, kind="stable")[:count]
    cutoff = np.partition(scores, -count)[-count]
    near = np.flatnonzero(scores >= cutoff)
    return near[np.argsort(-scores[near], kind="stable")[:count]]


def take_columns(x: Rows, columns: Array) -> Array:
    """`x.take(columns, axis=1)`, with each column in one piece of memory. Small blocks are turned within the cache."""
    taken = np.empty((len(columns), len(x)), x.dtype)
    for rows in blocks(len(x), len(columns), _CACHED_CELLS):
        part = x[rows] if isinstance(x, np.ndarray) else SharedRows(x.matrix, x.rows[rows])
        taken[:, rows] = part.take(columns, axis=1).T
    return taken.T


def column_deviations(x: Rows) -> Array:
    """`x.std(axis=0)` without a temporary of the size of `x`."""
    mean = x.mean(axis=0)
    squares = sum(np.square(x[rows] - mean).sum(axis=0) for rows in blocks(*x.shape))
    return np.sqrt(squares / len(x))


def sums_of_squares(x: Rows) -> Array:
    """Each column's, about its mean."""
    return column_deviations(x).astype(np.float64) ** 2 * len(x)
