"""One list of genes for cohorts that were measured on different platforms."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from latentsig.analysis.cohorts.members import Member
from latentsig.core.arrays import Array
from latentsig.core.cohort import Cohort
from latentsig.core.errors import InputError, examples
from latentsig.genes.crosswalk import gathered
from latentsig.genes.identifiers import id_type, stable_id

# A cohort must share this many genes with another, or half of its own. A few match by accident.
_FEWEST_SHARED = 20


def _keys(cohorts: Sequence[Cohort]) -> tuple[list[list[str]], dict[str, str]]:
    """For each cohort, what its columns measure: the symbol that any cohort knows for the id, or else the id. Also the
    symbol of each key that is one."""
    stable = [[stable_id(gene).casefold() for gene in cohort.genes] for cohort in cohorts]
    known: dict[str, str] = {}
    for ids, cohort in zip(stable, cohorts, strict=True):
        # Numbers are one platform's probes, and another's Entrez ids.
        known |= {
            id_: symbol for id_, symbol in zip(ids, cohort.symbols, strict=True) if symbol and not id_.isdecimal()
        }
    keys = []
    symbols: dict[str, str] = {}
    for ids, cohort in zip(stable, cohorts, strict=True):
        own = [symbol or known.get(id_, "") for id_, symbol in zip(ids, cohort.symbols, strict=True)]
        keys.append([symbol.casefold() or id_ for id_, symbol in zip(ids, own, strict=True)])
        symbols |= {symbol.casefold(): symbol for symbol in own if symbol}
    return keys, symbols


def _names(cohorts: Sequence[Cohort], keys: list[list[str]], symbols: dict[str, str]) -> dict[str, str]:
    """A gene keeps its id where all cohorts give it the same one, and otherwise goes by its symbol."""
    ids = defaultdict(set)
    for cohort, own in zip(cohorts, keys, strict=True):
        for key, gene in zip(own, cohort.genes, strict=True):
            ids[key].add(gene)
    names = {
        key: min(found) if len(found) == 1 else symbols.get(key, stable_id(min(found))) for key, found in ids.items()
    }
    times = Counter(names.values())
    return {key: name if times[name] == 1 else symbols.get(key, name) for key, name in names.items()}


def _renamed(cohort: Cohort, names: list[str], symbol_of: dict[str, str]) -> Cohort:
    """Several columns for one gene become one, as `predict` treats them."""
    columns = defaultdict(list)
    for column, name in enumerate(names):
        columns[name].append(column)
    genes = sorted(columns)
    values = cohort.values
    if genes != names:
        values = gathered(values[:], [columns[gene] for gene in genes], summed=cohort.scale == "counts")
    symbols = np.array([symbol_of[gene] for gene in genes], object)
    return replace(cohort, values=values, genes=np.array(genes, object), symbols=symbols)


@dataclass(frozen=True)
class SharedGenes:
    """`columns` is cohorts x genes: each cohort's column for the gene, or -1."""

    genes: Array
    symbols: Array
    columns: Array

    @staticmethod
    def of(cohorts: Sequence[Cohort]) -> "SharedGenes":
        """Every gene of any of the cohorts, which must have their common names."""
        symbol_of: dict[str, str] = {}
        for cohort in cohorts:
            symbol_of.update(zip(cohort.genes, cohort.symbols, strict=True))
        genes = np.array(sorted(symbol_of), object)
        columns = np.array([pd.Index(cohort.genes, object).get_indexer(genes) for cohort in cohorts], np.int32)
        return SharedGenes(genes, np.array([symbol_of[gene] for gene in genes], object), columns)

    @property
    def listed(self) -> Array:
        return self.columns >= 0

    def take(self, genes: Array) -> "SharedGenes":
        return SharedGenes(self.genes[genes], self.symbols[genes], self.columns[:, genes])

    def widely_measured(self) -> "SharedGenes":
        """Those in half of the cohorts, and in two at least."""
        return self.take(np.flatnonzero(self.listed.sum(axis=0) >= max(2, len(self.columns) / 2)))

    def spread_out(self, cohort: int, own: Array, kept: Array | None = None) -> Array:
        """A cohort's values, whose last axis follows its genes or the `kept` ones, on these genes. NaN for others."""
        columns = self.columns[cohort]
        if kept is not None:
            columns = pd.Index(kept).get_indexer(columns)
        return np.where(columns >= 0, own.take(columns, axis=-1), np.nan)


def with_common_names(members: Sequence[Member]) -> list[Member]:
    cohorts = [member.cohort for member in members]
    keys, symbols = _keys(cohorts)
    names = _names(cohorts, keys, symbols)
    symbol_of = {name: symbols.get(key, "") for key, name in names.items()}
    renamed = []
    for member, own in zip(members, keys, strict=True):
        cohort = _renamed(member.cohort, [names[key] for key in own], symbol_of)
        if merged := len(own) - len(cohort.genes):
            how = "summed" if cohort.scale == "counts" else "averaged"
            member.journal.note(f"Several ids of the same gene were {how}, which leaves {merged:,} fewer.")
        renamed.append(replace(member, cohort=cohort))
    return renamed


def strangers(members: Sequence[Member], shared: SharedGenes) -> list[str]:
    """A sentence on each cohort that has next to none of the genes that most cohorts measure."""
    held = shared.widely_measured().listed.sum(axis=1)
    smallest = min(len(member.cohort.genes) for member in members)
    texts = []
    for member, count in zip(members, held, strict=True):
        if count < min(_FEWEST_SHARED, smallest / 2):
            genes = member.cohort.genes
            texts.append(
                f'Cohort "{member.name}" shares {count} of its {len(genes):,} genes with most of the others. Its ids'
                f" are {id_type(genes)}, such as {examples(genes[:3])}."
            )
    return texts


def require_shared_genes(members: Sequence[Member], shared: SharedGenes) -> None:
    if texts := strangers(members, shared):
        raise InputError(
            f"{' '.join(texts[:3])} If a cohort's ids are probes, name its platform file in the annotation column of"
            " the table of cohorts."
        )
