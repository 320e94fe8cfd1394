"""One matrix, and the many ways to save it as text."""

import numpy as np
import pandas as pd

FRAME = pd.DataFrame(
    [[1.5, 2.25, 3, 4.125], [5.5, np.nan, 7.75, 8], [9.5, 10.25, 11, 0.5], [2.5, 1.25, 6, 3], [7, 8.5, 9, 1]],
    pd.Index(["A1BG", "NA", "SEPT2", "TP53", "\u00e9x"], name="gene"),
    ["01005", "1e3", "S3", "S4"],
)
TSV = FRAME.to_csv(sep="\t")
ROWS = TSV.splitlines()
BODY = "\n".join(ROWS[1:]) + "\n"
SERIES = '!Series_title\t"x"\n'
SERIES += "!Sample_geo_accession\t01005\t1e3\tS3\tS4\n{}!series_matrix_table_begin\n{}!series_matrix_table_end\n"


def with_columns(**columns):
    return FRAME.assign(**columns)[[*columns, *FRAME.columns]].to_csv(sep="\t")


TEXTS = {
    "tsv": TSV,
    "csv": FRAME.to_csv(),
    "semicolons and decimal commas": FRAME.to_csv(sep=";", decimal=","),
    "tabs and decimal commas": FRAME.to_csv(sep="\t", decimal=","),
    "quoted decimal commas": FRAME.to_csv(decimal=","),
    "spaces": FRAME.to_csv(sep=" ", na_rep="NA"),
    "windows": "\ufeff" + TSV.replace("\n", "\r\n"),
    "old mac": TSV.replace("\n", "\r"),
    "title and empty rows": f"My study\t\t\t\t\n\n{ROWS[0]}\n\t\t\t\t\n{BODY}\n\nSource: the lab\n",
    "title with a comma": "Expression, normalised\n" + FRAME.to_csv(),
    "trailing separators": TSV.replace("\n", "\t\t\n"),
    "padded cells": FRAME.to_csv().replace(",", " , "),
    "samples in rows": FRAME.T.rename_axis("sample").to_csv(),
    "shuffled": FRAME.iloc[::-1, [2, 0, 3, 1]].to_csv(),
    "R write.table": ROWS[0].removeprefix("gene\t") + "\n" + BODY,
    "ids last": FRAME.assign(gene=FRAME.index).to_csv(index=False),
    "a typographic minus": TSV.replace("1.5", "15e\u22121"),
    "row numbers": FRAME.reset_index().to_csv(),
    "words for missing": FRAME.to_csv(na_rep="#N/A"),
    "infinity": FRAME.fillna(-np.inf).to_csv(),
    "date for a gene": TSV.replace("SEPT2", "2-Sep"),
    "tallies": TSV + "__no_feature\t9\t9\t9\t9\nN_unmapped\t9\t9\t9\t9\n",
    "featureCounts": "# Program:featureCounts\n" + with_columns(Chr="1;1", Start=5, End=9, Strand="+", Length=4),
    "cBioPortal": with_columns(Entrez_Gene_Id=[1, 2, 4735, 7157, 3]).replace("gene\t", "Hugo_Symbol\t"),
    "GCT 1.2": "#1.2\n5\t4\n" + with_columns(Description="na"),
    "GCT 1.3": "#1.3\n5\t4\t1\t1\n" + with_columns(entry=7).replace("S4\n", "S4\narm\tna\ta\ta\tb\tb\n"),
    "series matrix": SERIES.format("", TSV),
    "GDS": (
        "^DATABASE = Geo\n^DATASET = GDS1\n!dataset_table_begin\n"
        + with_columns(IDENTIFIER="X")
        + "!dataset_table_end\n"
    ),
}


def assert_is_the_frame(cohort):
    assert (list(cohort.samples), list(cohort.genes)) == (list(FRAME.columns), list(FRAME.index))
    np.testing.assert_array_equal(cohort.values[:], FRAME.T)


COUNTS = pd.DataFrame(
    np.random.default_rng(0).negative_binomial(1, 0.002, (200, 6)), [f"g{i:03}" for i in range(200)], list("ABCDEF")
)
