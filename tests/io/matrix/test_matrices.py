"""Every way to save one matrix gives the same cohort."""

import gzip
import io
import zipfile

import anndata
import numpy as np
import pandas as pd
import pytest
from scipy import sparse

from latentsig import InputError
from latentsig.io.cohorts import read_cohort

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


@pytest.mark.parametrize("form", TEXTS)
def test_text_forms(form, write, journal):
    assert_is_the_frame(read_cohort(write("matrix.txt", TEXTS[form]), None, journal))


@pytest.mark.parametrize("encoding", ["utf-16", "cp1252"])
def test_encodings(encoding, write, journal):
    assert_is_the_frame(read_cohort(write("matrix.txt", TSV, encoding), None, journal))


def test_binary_and_in_memory_forms(tmp_path, journal):
    data = anndata.AnnData(
        sparse.csr_matrix(FRAME.T.to_numpy()), pd.DataFrame(index=FRAME.columns), pd.DataFrame(index=FRAME.index)
    )
    data.write_h5ad(tmp_path / "m.h5ad")
    FRAME.to_csv(tmp_path / "m.csv.gz")
    FRAME.to_parquet(tmp_path / "m.parquet")
    FRAME.T.to_parquet(tmp_path / "t.parquet")
    FRAME.rename({"SEPT2": pd.Timestamp("2024-09-02")}).to_excel(tmp_path / "m.xlsx", startrow=2, startcol=1)
    for source in (*tmp_path.iterdir(), data, FRAME, FRAME.T, FRAME.reset_index(), FRAME.astype(str)):
        assert_is_the_frame(read_cohort(source, None, journal))


def test_a_large_matrix_can_stay_on_disk(monkeypatch, journal):
    monkeypatch.setattr("latentsig.io.matrix.assembly.STREAMED_FROM_CELLS", 1)
    cohort = read_cohort(FRAME.iloc[::-1], None, journal, streamed=True)
    assert not isinstance(cohort.values, np.ndarray)
    assert_is_the_frame(cohort)


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("{}.htseq.counts", "TP53\t{}\nMYC\t0\n__no_feature\t7\n"),
        ("{}.ReadsPerGene.out.tab", "N_unmapped\t7\t7\t7\nTP53\t{}\t1\t1\nMYC\t0\t1\t1\n"),
        (
            "{}/x.star_gene_counts.tsv",
            "# gene-model\ngene_id\tgene_name\tunstranded\ttpm\nN_unmapped\t\t7\t\nTP53\tTP53\t{}\t1\nMYC\tMYC\t0\t1\n",
        ),
        (
            "{}.genes.results",
            "gene_id\ttranscript_id(s)\tlength\texpected_count\tTPM\nTP53\ta,b\t9\t{}.00\t1\nMYC\tc\t9\t0\t1\n",
        ),
        ("{}/quant.sf", "Name\tLength\tEffectiveLength\tTPM\tNumReads\nTP53\t9\t9\t1\t{}\nMYC\t9\t9\t1\t0\n"),
    ],
)
def test_a_folder_of_count_files(name, text, write, journal):
    for sample, count in (("A", 40), ("B", 50)):
        write(f"counts/{name.format(sample)}", text.format(count))
    cohort = read_cohort(write("counts/MANIFEST.txt", "id\tfilename\n1\tx\n").parent, None, journal)
    assert (list(cohort.samples), cohort.scale, cohort.values.tolist()) == (["A", "B"], "counts", [[0, 40], [0, 50]])


@pytest.mark.parametrize(("header", "sample"), [("", "patient"), ("feature\t01005\n", "01005")])
def test_one_sample_of_logs_is_not_taken_for_counts(header, sample, write, journal):
    cohort = read_cohort(write("patient.tsv", f"{header}MYC\t1.5\nTP53\t2.25\n"), None, journal)
    assert (list(cohort.samples), cohort.scale, cohort.values.tolist()) == ([sample], "log", [[1.5, 2.25]])


def test_a_cut_count_file_is_refused(write, journal):
    write("counts/A.counts", "TP53\t1\nMYC\t2\n")
    with pytest.raises(InputError, match="not the 2 of"):
        read_cohort(write("counts/B.counts", "TP53\t1\n").parent, None, journal)


COUNTS = pd.DataFrame(
    np.random.default_rng(0).negative_binomial(1, 0.002, (200, 6)), [f"g{i:03}" for i in range(200)], list("ABCDEF")
)


@pytest.mark.parametrize(
    ("frame", "scale"),
    [
        (COUNTS, "counts"),
        (COUNTS / 7.3, "linear"),
        (np.log2(COUNTS / 7.3 + 1), "log"),
        (np.log2(COUNTS + 1) - 8.5, "log"),
    ],
)
def test_the_scale_is_inferred_and_stated(frame, scale, journal):
    assert read_cohort(frame, None, journal).scale == scale
    assert any(f"taken as {scale}" in note for note in journal.notes)


@pytest.mark.parametrize("asked", [None, "counts"])
def test_xenas_counts_are_never_logged_twice(asked, journal):
    cohort = read_cohort(np.log2(COUNTS + 1).round(6), None, journal, scale=asked)
    assert cohort.scale == "counts"
    np.testing.assert_array_equal(cohort.values, COUNTS.T)


@pytest.mark.parametrize("mark", [",", ".", " "])
def test_thousands_separators(mark, write, journal):
    text = COUNTS.map(lambda count: f"{count:,}".replace(",", mark)).to_csv(sep=";")
    np.testing.assert_array_equal(read_cohort(write("m.csv", text), None, journal).values, COUNTS.T)


def test_a_separator_that_first_shows_far_down_is_still_read_right(write, journal):
    counts = COUNTS.copy()
    counts.iloc[:80] %= 1000
    text = counts.map(lambda count: f"{count:,}".replace(",", ".")).to_csv(sep=";")
    np.testing.assert_array_equal(read_cohort(write("m.csv", text), None, journal).values, counts.T)


def test_a_file_of_several_chunks_with_a_rare_spelling_of_missing(write, journal):
    frame = (
        pd.DataFrame(np.arange(1_500_000).reshape(-1, 30) / 4).rename("g{:05}".format).rename(columns="S{:02}".format)
    )
    frame.iloc[-1, -1] = np.nan
    cohort = read_cohort(write("m.csv", frame.to_csv(na_rep="n/a", lineterminator="\r\n").rstrip()), None, journal)
    np.testing.assert_array_equal(cohort.values, frame.T)


@pytest.mark.parametrize(("scale", "merged"), [("counts", 300), ("linear", 150)])
def test_one_gene_on_several_rows(scale, merged, write, journal):
    cohort = read_cohort(write("m.csv", "gene,A,B\nX,100,1\nY,5,5\nX,200,\n"), None, journal, scale=scale)
    assert cohort.values.tolist() == [[merged, 5], [1, 5]]
    assert any("several rows" in note for note in journal.notes)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (TSV.replace("7.75", "high"), 'row "NA", column "S3": "high" is not a number'),
        (TSV.replace("S4", "S3"), "S3 appears more than once"),
        (TSV.removesuffix("\t1.0\n"), "has 4 cells, and the header 5"),
        ("gene;A;B\nX;1,234;5\nY;7;2,500\n", "decimal mark or a thousands separator"),
        (ROWS[0].removeprefix("gene\t") + "\t\n" + BODY, "holds values but has no name"),
        (SERIES.format("", ROWS[0] + "\n"), "supplementary files"),
        (FRAME.to_csv(index=False), "which are not ids"),
        ("", "empty"),
        (b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR\0", "not a text file"),
    ],
)
def test_bad_matrices_are_refused_with_the_cause(text, message, write, journal):
    with pytest.raises(InputError, match=message):
        read_cohort(write("matrix.txt", text), None, journal)


def test_past_the_limits_is_refused(write, journal, monkeypatch):
    bomb = gzip.compress(b"gene\tA\tB\n" + (b"g" * 99 + b"\t1\t2\n") * 600_000)
    with pytest.raises(InputError, match="unpacks to over"):
        read_cohort(write("bomb.tsv.gz", bomb), None, journal)
    with pytest.raises(InputError, match="cannot be read"):
        read_cohort(write("cut.tsv.gz", gzip.compress(TSV.encode())[:-20]), None, journal)
    with zipfile.ZipFile(workbook := io.BytesIO(), "w") as archive:
        archive.writestr("xl/worksheets/sheet1.xml", '<worksheet><dimension ref="A1:XFD1048576"/>')
    with pytest.raises(InputError, match="XFD1048576"):
        read_cohort(write("far.xlsx", workbook.getvalue()), None, journal)
    monkeypatch.setattr("latentsig.io.text.limits.ROWS", 4)
    with pytest.raises(InputError, match="past the limit"):
        read_cohort(write("m.tsv", TSV), None, journal)
