"""Each public source, fetched into files that the other commands take as they are."""

import re
import shlex
import shutil
import zipfile
from dataclasses import dataclass, field
from pathlib import Path

import pandas as pd

from latentsig.core.errors import InputError, did_you_mean
from latentsig.core.journal import Journal
from latentsig.io.knowledge.annotation import read_annotation
from latentsig.io.matrix import geo
from latentsig.io.matrix.delimited import open_text
from latentsig.io.output.writers import write_table
from latentsig.io.text.tables import read_table
from latentsig.sources.addresses import Addresses
from latentsig.sources.cache import Cache, Download, Record
from latentsig.sources.client import NotFoundError

_MSIGDB = {"msigdb": "h.all", "hallmark": "h.all", "kegg": "c2.cp.kegg_legacy"}
# Sources of one file: its name here, and the option that takes it.
_SINGLE = {
    "hgnc": ("hgnc.tsv", "--annotation"),
    "gencode": ("gencode.gtf.gz", "--annotation"),
    "lncrnadisease": ("lncrnadisease.tsv", "--disease-genes"),
}
NAMES = ("reactome", "wikipathways", "string", *_MSIGDB, *_SINGLE)
_SERIES = re.compile(r"GSE\d+")
_PLATFORM = re.compile(r"GPL\d+")
_TCGA = re.compile("TCGA-[A-Z]+")
_COLLECTION = re.compile(r"MSIGDB:[\w.]+")


def check_name(name: str) -> None:
    key = name.strip().lower()
    if key not in NAMES and not any(form.fullmatch(key.upper()) for form in (_SERIES, _PLATFORM, _TCGA, _COLLECTION)):
        raise InputError(
            f'There is no source "{name}".{did_you_mean(key, NAMES)} Give a GEO series (GSE42568) or platform'
            f" (GPL570), a TCGA cohort (TCGA-BRCA), msigdb:COLLECTION, or one of: {', '.join(NAMES)}."
        )


def _names_genes(platform: Path) -> bool:
    try:
        return bool(read_annotation(platform, Journal()).table["symbol"].any())
    except InputError:
        return False


def _stem(accession: str) -> str:
    """GEO's folder for an accession: its last three digits become `nnn`."""
    return f"{accession[:3]}{accession[3:-3]}nnn"


@dataclass
class Fetcher:
    """Fills `folder`. `records` has each file's origin, and `uses` the arguments that take the files at `shown_as`."""

    addresses: Addresses
    cache: Cache
    folder: Path
    shown_as: Path
    journal: Journal
    records: dict[str, Record] = field(default_factory=dict)
    uses: list[str] = field(default_factory=list)
    cohorts: list[dict[str, str]] = field(default_factory=list)

    def _place(self, download: Download, name: str | None = None) -> str:
        name = name or download.path.name
        shutil.copyfile(download.path, self.folder / name)
        self.records[name] = download.record
        return name

    def _use(self, *words: str) -> None:
        self.uses.append(shlex.join(word if word.startswith("--") else str(self.shown_as / word) for word in words))

    def _cohort(self, name: str, expression: str, samples: str = "", annotation: str = "") -> None:
        words = [expression]
        for flag, file in (("--samples", samples), ("--annotation", annotation)):
            if file:
                words += [flag, file]
        self._use(*words)
        row = {"name": name, "expression": expression, "samples": samples, "annotation": annotation}
        if row not in self.cohorts:
            self.cohorts.append(row)

    def list_cohorts(self) -> None:
        """Write a table of cohorts to start from, if there are several."""
        if len(self.cohorts) > 1:
            table = pd.DataFrame(self.cohorts).assign(outcome="", levels="", where="")
            write_table(table, self.folder / "cohorts.tsv")
            self._use("--cohorts", "cohorts.tsv")

    def _platform(self, accession: str) -> str:
        """Its file, if that has symbols."""
        try:
            download = self.cache.get(self.addresses.url("geo_platform", stem=_stem(accession), accession=accession))
        except NotFoundError:
            download = self.cache.get(self.addresses.url("geo_platform_table", accession=accession), f"{accession}.txt")
        file = self._place(download)
        if _names_genes(download.path):
            return file
        self.journal.caution(
            f"{file} has no gene symbols; some platforms give only GenBank accessions (GB_ACC) or sequences. Genes will"
            " go by their probe ids, without pathways, unless you give --annotation a table of probe and symbol."
        )
        return ""

    def _counts(self, accession: str) -> str:
        file = f"{accession}_raw_counts_GRCh38.p13_NCBI.tsv.gz"
        return self._place(self.cache.get(self.addresses.url("geo_counts", accession=accession, file=file), file))

    def _series(self, accession: str) -> None:
        index = self.addresses.url("geo_series", stem=_stem(accession), accession=accession)
        for file in self.cache.listing(index, rf"{accession}(?:-GPL\d+)?_series_matrix\.txt\.gz"):
            matrix = self._place(self.cache.get(index + file))
            name = file.removesuffix("_series_matrix.txt.gz")
            opening = open_text(self.folder / matrix)
            if not geo.is_series_matrix(opening.rows):
                raise InputError(f"{index + file}: this is not a series matrix. Try again with --refresh.")
            if geo.has_values(opening):
                samples = geo.series_samples(opening.rows)
                platform = samples["platform_id"].iloc[0] if "platform_id" in samples else ""
                annotation = self._platform(platform) if _PLATFORM.fullmatch(platform) else ""
                self._cohort(name, matrix, annotation=annotation)
                continue
            try:
                self._cohort(name, self._counts(accession), matrix)
            except NotFoundError:
                self.journal.caution(
                    f"NCBI has no counts for {accession}. Take them from the series' supplementary files."
                )
                self._use("--samples", matrix)

    def _tcga(self, accession: str) -> None:
        def download(kind: str) -> Download:
            return self.cache.get(self.addresses.url("tcga", accession=accession, kind=kind))

        counts = download("star_counts")
        clinical = download("clinical")
        survival = download("survival")
        samples = read_table(clinical.path, self.journal)
        times = read_table(survival.path, self.journal)
        times = times.set_index(times.columns[0]).drop(columns=samples.columns, errors="ignore")
        times = times[~times.index.duplicated()]
        sheet = f"{accession}.samples.tsv"
        write_table(samples.join(times, on=samples.columns[0]), self.folder / sheet)
        self._place(clinical)
        self._place(survival)
        self._cohort(accession, self._place(counts), sheet)

    def _reactome(self) -> None:
        download = self.cache.get(self.addresses.url("reactome"))
        with zipfile.ZipFile(download.path) as archive:
            parts = [archive.read(name) for name in archive.namelist() if name.endswith(".gmt")]
        (self.folder / "reactome.gmt").write_bytes(b"".join(parts))
        self.records["reactome.gmt"] = download.record
        self._use("--sets", "reactome.gmt")

    def fetch(self, name: str) -> None:
        """`name` has passed `check_name`."""
        key = name.strip().lower()
        accession = key.upper()
        url = self.addresses.url
        if _SERIES.fullmatch(accession):
            self._series(accession)
        elif _PLATFORM.fullmatch(accession):
            if annotation := self._platform(accession):
                self._use("--annotation", annotation)
        elif _TCGA.fullmatch(accession):
            self._tcga(accession)
        elif key == "string":
            self._place(self.cache.get(url("string", kind="protein.info")))
            links = self.cache.get(url("string", kind="protein.links.detailed"))
            self._use("--edges", self._place(links))
        elif key == "reactome":
            self._reactome()
        elif key == "wikipathways":
            latest = self.cache.listing(url(key), r"wikipathways-\d+-gmt-Homo_sapiens\.gmt")[-1]
            download = self.cache.get(url(key) + latest)
            self._use("--sets", self._place(download, "wikipathways.gmt"))
        elif key in _SINGLE:
            file, option = _SINGLE[key]
            download = self.cache.get(url(key))
            self._use(option, self._place(download, file))
        else:
            kind = key.removeprefix("msigdb:")
            download = self.cache.get(url("msigdb", kind=_MSIGDB.get(kind, kind)))
            self._use("--sets", self._place(download, f"{kind}.gmt"))
