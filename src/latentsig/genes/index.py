"""The current symbol of each known name. Names stay in Arrow, and only those that are asked for become Python's."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache
from threading import Lock

import pyarrow as pa
import pyarrow.compute as pc

from latentsig.genes.bundled import gencode_table, ncbi_table

# A run starts to load the names on another thread, and whoever needs them first waits for that.
_LOADING = Lock()


@dataclass(frozen=True)
class NameIndex:
    """`names` are in upper case. Of two equal ones, the later counts."""

    names: pa.Array
    symbols: pa.Array

    def among(self, names: Iterable[str]) -> dict[str, str]:
        """The symbols of those of these names that are known."""
        # Only ASCII is known, and other text may not even be valid Unicode.
        asked = pa.array([name for name in names if name.isascii()], pa.string())
        found = pc.is_in(self.names, asked)
        keys, symbols = (column.filter(found).to_numpy(zero_copy_only=False) for column in (self.names, self.symbols))
        return dict(zip(keys.tolist(), symbols.tolist(), strict=True))


def _column(table: pa.Table, name: str) -> pa.Array:
    return table[name].combine_chunks()


def _from_lists(column: str) -> NameIndex:
    """From a column of NCBI's that joins its names with `|`."""
    lists = pc.split_pattern(_column(ncbi_table(), column), "|")
    names = pc.list_flatten(lists)
    symbols = _column(ncbi_table(), "symbol").take(pc.list_parent_indices(lists))
    named = pc.not_equal(names, "")
    return NameIndex(names.filter(named), symbols.filter(named))


@cache
def aliases() -> NameIndex:
    return _from_lists("aliases")


@cache
def entrez_ids() -> NameIndex:
    return NameIndex(_column(ncbi_table(), "entrez"), _column(ncbi_table(), "symbol"))


def official_names() -> NameIndex:
    with _LOADING:
        return _official_names()


@cache
def _official_names() -> NameIndex:
    """Symbols and Ensembl ids. NCBI's override GENCODE's, some of which have since been retired."""
    in_gencode = _column(gencode_table(), "symbol")
    upper = pc.ascii_upper(in_gencode)
    renamed = aliases().symbols.take(pc.index_in(upper, aliases().names))
    ensembl = _from_lists("ensembl")
    in_ncbi = _column(ncbi_table(), "symbol")
    names = [upper, _column(gencode_table(), "id"), ensembl.names, pc.ascii_upper(in_ncbi)]
    symbols = [pc.coalesce(renamed, in_gencode), in_gencode, ensembl.symbols, in_ncbi]
    return NameIndex(pa.concat_arrays(names), pa.concat_arrays(symbols))
