"""A user's gene annotation: a GEO platform, a GTF, or a table of id and symbol."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import pandas as pd

from latentsig.core.errors import InputError, examples
from latentsig.core.journal import Journal
from latentsig.genes.identifiers import gene_within, is_transcript, stable_id, transcript_id
from latentsig.io.matrix import geo
from latentsig.io.matrix.columns import SYMBOL_NAMES
from latentsig.io.matrix.delimited import open_text
from latentsig.io.text import limits
from latentsig.io.text.files import TextFile, record
from latentsig.io.text.tables import fold, frame_as_text, named_column, read_table
from latentsig.io.text.workbooks import is_workbook

_ID_NAME = re.compile("(ensembl|entrez|probe(set)?|gene)?(gene)?(id)?")
_GENE_NAMES = ("geneid", "gene", "ensemblgeneid", "genestableid")
_BIOTYPE_NAMES = ("biotype", "genetype", "genebiotype")
_TRANSCRIPT_NAME = re.compile("(ensembl)?(tx|transcript|target)(stable)?(id|name)?(version)?")
_TRANSCRIPT = re.compile(r'transcript_id "([^"]+)"')
_GENE = re.compile(r'gene_id "([^"]+)"')
_ATTRIBUTE = re.compile(r'(\w+) "([^"]*)"')


@dataclass(frozen=True)
class Annotation:
    """Indexed by id without its version. `symbol` is always there; `biotype`, `chromosome`, `start` and `end` may
    be. `transcripts` gives each transcript's gene."""

    name: str
    table: pd.DataFrame
    transcripts: Mapping[str, str] = field(default_factory=dict)

    def gene_of(self, transcript: str) -> str:
        return self.transcripts.get(transcript) or self.transcripts.get(transcript_id(transcript), "")

    def names(self, genes: Iterable[str]) -> list[str]:
        """Each gene's or transcript's symbol, or ""."""
        lookup = self.table["symbol"].to_dict()
        return [lookup.get(stable_id(gene)) or lookup.get(stable_id(self.gene_of(gene) or gene), "") for gene in genes]

    def symbols_for(self, genes: Iterable[str], journal: Journal) -> list[str]:
        symbols = self.names(genes)
        if not any(symbols):
            raise InputError(
                f"{self.name} names none of the genes. It has {examples(self.table.index)}; the data have "
                f"{examples(genes)}. Give the annotation of this platform."
            )
        journal.note(f"{Path(self.name).name} names {sum(map(bool, symbols)):,} of {len(symbols):,} genes.")
        return symbols


def _read_gtf(path: Path) -> tuple[pd.DataFrame, dict[str, str]]:
    """Each gene's own line or, in a GTF without those, its first; and each transcript's gene."""
    transcripts: dict[str, str] = {}
    has_transcript_lines = False
    genes: dict[str, tuple[str, str, str, int, int]] = {}
    for line in TextFile(path).lines(most=limits.GTF_CHARACTERS):
        cells = line.split("\t")
        if len(cells) < 9:
            continue
        chromosome, _, feature, start, end, _, _, _, attributes = cells[:9]
        if not start.isdecimal() or not end.isdecimal():
            continue
        is_transcript_line = feature == "transcript"
        has_transcript_lines |= is_transcript_line
        if (is_transcript_line or not has_transcript_lines) and (transcript := _TRANSCRIPT.search(attributes)):
            gene = _GENE.search(attributes)
            transcripts[transcript_id(transcript[1])] = gene[1] if gene else ""
        first = _ATTRIBUTE.search(attributes)
        if first and (feature == "gene" or first[2] not in genes):
            found = dict(_ATTRIBUTE.findall(attributes))
            biotype = found.get("gene_type") or found.get("gene_biotype", "")
            row = (found.get("gene_name", ""), biotype, chromosome, int(start), int(end))
            genes.setdefault(found.get("gene_id", ""), row)
    table = pd.DataFrame(list(genes.values()), list(genes), ["symbol", "biotype", "chromosome", "start", "end"])
    return table, transcripts


def _header_as_row(table: pd.DataFrame) -> pd.DataFrame:
    return pd.DataFrame([list(table.columns), *table.to_numpy().tolist()], dtype=object)


def _from_transcripts(table: pd.DataFrame) -> tuple[pd.DataFrame, dict[str, str]] | None:
    """A table of transcript, gene and perhaps symbol, with or without a header; None for any other table."""
    names = list(table.columns)
    if table.empty or len(names) < 2:
        return None
    top = table.iloc[0].tolist()
    transcript = next((i for i, name in enumerate(names) if _TRANSCRIPT_NAME.fullmatch(fold(name))), None)
    if transcript is None:
        transcript = next((i for i, cell in enumerate(top) if is_transcript(cell)), None)
    # A platform's or HGNC's table lists transcripts too, but its rows are something else.
    if transcript is None or (transcript > 0 and not gene_within(top[0]) and fold(names[0]) not in _GENE_NAMES):
        return None
    others = [i for i in range(len(names)) if i != transcript]
    if is_transcript(names[transcript]):
        table = _header_as_row(table)
        gene = others[0]
        symbol = others[min(1, len(others) - 1)]
    else:
        named = named_column(names, *SYMBOL_NAMES)
        by_content = next((i for i in others if gene_within(top[i])), None)
        choices = (by_content, named_column(names, *_GENE_NAMES), named, others[0])
        gene = next(choice for choice in choices if choice is not None)
        symbol = gene if named is None else named
    transcripts = dict(zip(map(transcript_id, table.iloc[:, transcript]), table.iloc[:, gene], strict=True))
    described = pd.DataFrame({"symbol": table.iloc[:, symbol].to_numpy()}, table.iloc[:, gene].to_numpy())
    if (biotype := named_column(names, *_BIOTYPE_NAMES)) is not None:
        described["biotype"] = table.iloc[:, biotype].to_numpy()
    return described, transcripts


def _from_table(name: str, table: pd.DataFrame) -> pd.DataFrame:
    names = list(table.columns)
    if len(names) < 2:
        raise InputError(f"{name}: it has one column. An annotation has ids in its first and symbols in another.")
    symbol = named_column(names, *SYMBOL_NAMES, "gene", "name")
    if symbol is None and len(names) > 2:
        raise InputError(f'{name}: none of its columns ({examples(names, 12)}) is called "symbol". Rename that one.')
    if symbol is None:
        # Two columns without a known name may have no header at all.
        table = _header_as_row(table)
        symbol = 1
    places = {"symbol": symbol, "biotype": named_column(names, *_BIOTYPE_NAMES)}
    described = {key: table.iloc[:, place].to_numpy() for key, place in places.items() if place is not None}
    # A table such as HGNC's has several kinds of id, and any may be the one in the data.
    ids = [i for i, column in enumerate(names) if i != symbol and _ID_NAME.fullmatch(fold(column))]
    return pd.concat(
        [pd.DataFrame(described, table.iloc[:, i].to_numpy()) for i in dict.fromkeys([0 if symbol else 1, *ids])]
    )


def read_annotation(source: Any, journal: Journal) -> Annotation:
    """An `Annotation` is returned as it is, so that several steps can share one parse of a large GTF."""
    if isinstance(source, Annotation):
        return source
    return _parse(source, journal)


def _read_table(name: str, table: pd.DataFrame) -> tuple[pd.DataFrame, dict[str, str]]:
    by_transcript = _from_transcripts(table)
    if by_transcript is None:
        return _from_table(name, table), {}
    genes, transcripts = by_transcript
    if named_column(list(table.columns), *SYMBOL_NAMES) is not None:
        # Its other kinds of id may be the ones in the data.
        genes = pd.concat([_from_table(name, table), genes])
    return genes, transcripts


def _parse(source: Any, journal: Journal) -> Annotation:
    transcripts: dict[str, str] = {}
    if isinstance(source, pd.DataFrame | pd.Series):
        name = "the annotation DataFrame"
        table, transcripts = _read_table(name, frame_as_text(pd.DataFrame(source)))
    else:
        name = str(source)
        path = record(source, journal)
        if ".gtf" in path.name.lower():
            table, transcripts = _read_gtf(path)
        elif not is_workbook(path) and geo.is_soft(open_text(path).rows):
            table = pd.Series(geo.platform_symbols(geo.read_entities(path)), dtype=object).to_frame("symbol")
        else:
            table, transcripts = _read_table(name, read_table(path, journal))
    if table.empty:
        raise InputError(f"{name}: it holds no gene symbols. Give a GEO platform, a GTF or a table of id and symbol.")
    table = table.set_axis([stable_id(id_) for id_ in table.index])
    # Of an id's rows, one with a symbol is kept.
    table = table.sort_values("symbol", key=lambda symbols: symbols == "", kind="stable")
    return Annotation(name, table[~table.index.duplicated()], transcripts)
