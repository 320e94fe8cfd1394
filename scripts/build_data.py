"""Rebuilds src/latentsig/data from its sources.

Rscript scripts/export_annotation.R EXPORTED PATH/TO/gencode.v36.annotation.genes.rda
pip download --no-deps cptac==0.4.1
python scripts/build_data.py EXPORTED cptac-0.4.1-py3-none-any.whl PUBLIC

PUBLIC is the folder of public cohorts that the benchmarks read.
"""

import re
import shutil
import sys
import zipfile
from pathlib import Path

import numpy as np
import pandas as pd

DATA = Path(__file__).parents[1] / "src" / "latentsig" / "data"
DEMO_GENES = 12_500
FAMILY_COHORTS = 5
FAMILY_GENES = 3000
LIVER_GENES = {"protein_coding": 4000, "lncRNA": 1000}


def save(table, name, **options):
    table.to_csv(DATA / name, sep="\t", compression={"method": "gzip", "mtime": 0}, **options)


def owner(alias, symbols):
    """The one gene that an alias stands for. SEPT2 is also an alias of SEPTIN6, but only SEPTIN2 keeps its number."""

    def shape(name):
        return name[:3].upper(), re.search(r"\d*$", name)[0]

    likely = symbols if len(symbols) == 1 else [symbol for symbol in symbols if shape(symbol) == shape(alias)]
    return likely[0] if len(likely) == 1 else None


def build_gene_tables(exported):
    gencode = pd.read_csv(exported / "gencode_genes.tsv", sep="\t", keep_default_na=False)
    gencode = gencode[~gencode["id"].str.endswith("_PAR_Y")]
    gencode["id"] = gencode["id"].str.partition(".")[0]
    save(gencode, "gencode_genes.tsv.gz", index=False)

    ncbi = pd.read_csv(exported / "ncbi_genes.tsv", sep="\t", dtype=str, keep_default_na=False, quoting=3)
    ncbi = ncbi[ncbi["gene_type"] != "biological-region"].drop(columns="gene_type")
    official = set(ncbi["symbol"].str.upper())
    settled = set(gencode["id"][gencode["symbol"].str.upper().isin(official)])
    for column, needless in (("ensembl", settled), ("aliases", official)):
        claims = ncbi.assign(key=ncbi[column].str.upper().str.split("|")).explode("key")
        claims = claims[(claims["key"] != "") & ~claims["key"].isin(needless)].drop_duplicates(["key", "symbol"])
        claimants = claims.groupby("key")["symbol"].agg(list)
        owners = {key: owner(key, symbols) for key, symbols in claimants.items()}
        claims = claims[claims["key"].map(owners) == claims["symbol"]]
        ncbi[column] = claims.groupby(level=0)["key"].agg("|".join)
    save(ncbi, "ncbi_genes.tsv.gz", index=False)
    for path in exported.glob("go_*.gmt.gz"):
        shutil.copy(path, DATA)


def build_demo(wheel):
    """The genes with the highest mean, chosen without looking at any clinical column."""
    with zipfile.ZipFile(wheel) as archive:
        with archive.open("cptac/endometrial/data/transcriptomics_linear.cct.gz") as file:
            expression = pd.read_csv(file, sep="\t", index_col=0, compression="gzip", keep_default_na=False)
        with archive.open("cptac/endometrial/data/clinical.txt") as file:
            clinical = pd.read_csv(file, sep="\t", index_col=0, encoding="latin-1")
    clinical = clinical[clinical["Case_excluded"] == "No"]
    clinical = clinical.loc[clinical.index.intersection(expression.columns)]
    tumour = clinical["Proteomics_Tumor_Normal"] == "Tumor"
    samples = pd.DataFrame(
        {
            "patient": clinical["Proteomics_Participant_ID"],
            "tissue": clinical["Proteomics_Tumor_Normal"],
            "grade": clinical["Histologic_Grade_FIGO"].str.replace("FIGO grade ", "G").where(tumour, "normal"),
            "histology": clinical["Histologic_type"],
            "subtype": clinical["Genomics_subtype"],
            "age": clinical["Age"],
            "bmi": clinical["BMI"],
        }
    )
    samples.to_csv(DATA / "demo_samples.tsv", sep="\t", index_label="sample")
    expression = expression[samples.index]
    kept = expression.mean(axis=1).nlargest(DEMO_GENES).index.sort_values()
    save(expression.loc[kept], "demo_expression.tsv.gz", index_label="gene", float_format="%.4g")


def build_family(public):
    """The largest tuberculosis cohorts, on the genes that vary most in all of them. No clinical column is looked at."""
    source = public / "families" / "tuberculosis"
    names = pd.read_csv(source / "cohorts.tsv", sep="\t")["name"]
    matrices = {name: pd.read_csv(source / name / "expression.tsv.gz", sep="\t", index_col=0) for name in names}
    names = sorted(sorted(names, key=lambda name: -matrices[name].shape[1])[:FAMILY_COHORTS])
    logs = [np.log2(x + 1) if x.max().max() > 100 else x for x in (matrices[name] for name in names)]
    strong = [x[x.mean(axis=1) > x.mean(axis=1).quantile(0.2)] for x in logs]
    ranks = pd.concat([x.std(axis=1).rank(pct=True) for x in strong], axis=1, join="inner")
    genes = ranks.mean(axis=1).nlargest(FAMILY_GENES).index.sort_values()
    folder = DATA / "tuberculosis"
    folder.mkdir(exist_ok=True)
    for name in names:
        save(matrices[name].loc[genes], f"tuberculosis/{name}.tsv.gz", float_format="%.4g")
        shutil.copyfile(source / name / "samples.tsv", folder / f"{name}_samples.tsv")
    rows = [(name, f"{name}.tsv.gz", f"{name}_samples.tsv") for name in names]
    pd.DataFrame(rows, columns=["name", "expression", "samples"]).to_csv(folder / "cohorts.tsv", sep="\t", index=False)


def build_liver(public):
    """Of each biotype, the genes that vary most among those with a median of 10 reads. No clinical column is looked
    at."""
    source = public / "cohorts" / "nafld_gse135251"
    counts = pd.read_csv(source / "expression.tsv.gz", sep="\t", index_col=0)
    expressed = counts[counts.median(axis=1) >= 10]
    spread = np.log2((expressed + 0.5) / expressed.sum()).std(axis=1)
    biotypes = pd.read_csv(DATA / "gencode_genes.tsv.gz", sep="\t", index_col="id")["biotype"].reindex(spread.index)
    kept = pd.concat([spread[biotypes == biotype].nlargest(size) for biotype, size in LIVER_GENES.items()])
    (DATA / "liver").mkdir(exist_ok=True)
    save(counts.loc[kept.index.sort_values()], "liver/expression.tsv.gz")
    shutil.copyfile(source / "samples.tsv", DATA / "liver" / "samples.tsv")


if __name__ == "__main__":
    build_gene_tables(Path(sys.argv[1]))
    build_demo(sys.argv[2])
    build_family(Path(sys.argv[3]))
    build_liver(Path(sys.argv[3]))
