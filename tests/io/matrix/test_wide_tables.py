"""The id column and the sample columns are found by what they hold."""

import anndata
import numpy as np
import pandas as pd
import pytest

from latentsig import InputError
from latentsig.io.cohorts import read_cohort

RANDOM = np.random.default_rng(0)
GENES = [f"g{i:03}" for i in range(90)]
SAMPLES = [f"A-{i}" for i in range(1, 10)]
COUNTS = pd.DataFrame(RANDOM.integers(5, 900, (90, 9)), pd.Index(GENES, name="feature"), SAMPLES)
SIGNAL = COUNTS + 0.25
P_VALUES = pd.DataFrame(RANDOM.uniform(0.001, 1, COUNTS.shape).round(4), COUNTS.index, SAMPLES)
SHEET = pd.DataFrame({"sample": SAMPLES, "arm": list("ababababa")})
POSITIONS = np.arange(90) * 1000 + 50_000


def assert_reads(source, expected, journal, sheet=None):
    cohort = read_cohort(source, sheet, journal)
    assert (list(cohort.samples), list(cohort.genes)) == (list(expected.columns), list(expected.index))
    np.testing.assert_array_equal(cohort.values, expected.T)
    return cohort


def interleaved(measures):
    """Each key is a template of its columns' names."""
    columns = [frame[sample].rename(name.format(sample)) for sample in SAMPLES for name, frame in measures.items()]
    return pd.concat(columns, axis=1)


@pytest.mark.parametrize("form", ["text", "frame", "parquet"])
def test_a_first_column_of_classes_is_not_the_ids(form, write, tmp_path, journal):
    table = COUNTS.reset_index(names="Target")
    table.insert(0, "Probe class", ["control"] * 4 + ["assay"] * 86)
    table.to_parquet(tmp_path / "m.parquet")
    sources = {"text": write("m.csv", table.to_csv(index=False)), "frame": table, "parquet": tmp_path / "m.parquet"}
    assert_reads(sources[form], COUNTS, journal)
    assert 'ids are in column "Target"' in journal.decisions[0]


@pytest.mark.parametrize(
    "described",
    [
        {"contig": ["1"] * 85 + ["X"] * 5, "from": POSITIONS, "to": POSITIONS + 99},
        {"where": ["X", "2", "17"] * 30},
        {"label": [f"n{i}" for i in range(90)], "exons": range(90), "kind": "coding", "family": "-"},
        {"Gene start (bp)": POSITIONS, "transcript_length": 700},
    ],
)
def test_numbers_that_describe_genes_are_not_samples(described, write, journal):
    assert_reads(write("counts.xls", COUNTS.assign(**described).to_csv(sep="\t")), COUNTS, journal)


def test_ids_after_the_samples_and_other_text(write, journal):
    table = COUNTS.assign(gene_description="a protein", gene_id=GENES)
    assert_reads(write("m.csv", table.to_csv(index=False)), COUNTS, journal)


def test_failed_samples_fence_off_no_others(write, journal):
    table = COUNTS.assign(**{"A-2": "failed", "A-3": "failed"})
    assert_reads(write("m.csv", table.to_csv()), COUNTS.drop(columns=["A-2", "A-3"]), journal)


@pytest.mark.parametrize("sheet", [None, SHEET])
@pytest.mark.parametrize(
    ("measures", "expected"),
    [
        ({"{}": SIGNAL, "Detection Pval": P_VALUES}, SIGNAL),
        ({"{}": SIGNAL, "confidence": P_VALUES}, SIGNAL),
        ({"{}": SIGNAL, "{}.Detection": P_VALUES}, SIGNAL),
        ({"{}.AVG_Signal": SIGNAL, "{}.Avg_NBEADS": COUNTS, "{}.BEAD_STDERR": SIGNAL / 9}, SIGNAL),
        ({"{} q": P_VALUES, "{} level": SIGNAL}, SIGNAL),
        ({"reads_per_million_{}": SIGNAL, "read_count_{}": COUNTS}, COUNTS),
        ({"{}_FPKM": SIGNAL, "{}_count": COUNTS}, COUNTS),
    ],
)
def test_one_of_each_samples_columns_is_read(measures, expected, sheet, write, journal):
    assert_reads(write("m.csv", interleaved(measures).to_csv()), expected, journal, sheet)
    assert "read each sample's" in journal.decisions[0]


def test_repeated_names_that_pandas_numbered(write, journal):
    path = write("m.csv", interleaved({"{}": SIGNAL, "Detection Pval": P_VALUES}).to_csv())
    assert_reads(pd.read_csv(path, index_col=0), SIGNAL, journal)


def test_the_sample_table_chooses_between_like_measures(journal):
    table = interleaved({"{}_TPM": SIGNAL, "{}_FPKM": SIGNAL * 2})
    with pytest.raises(InputError, match=r"several columns \(FPKM, TPM\).*--samples"):
        read_cohort(table, SHEET, journal)
    sheet = SHEET.assign(sample=SHEET["sample"] + "_FPKM")
    assert_reads(table, (SIGNAL * 2).add_suffix("_FPKM"), journal, sheet)


@pytest.mark.parametrize("ending", ["", "_count"])
def test_paired_samples_are_not_measures(ending, journal):
    table = interleaved({"{}_normal" + ending: COUNTS, "{}_tumor" + ending: SIGNAL})
    assert_reads(table, table, journal)


def test_a_unit_on_every_id(journal):
    assert_reads(SIGNAL.add_prefix("LFQ intensity "), SIGNAL, journal, SHEET)


def test_a_second_header_row(write, journal):
    header, body = SIGNAL.to_csv().split("\n", 1)
    assert_reads(write("one.csv", f"{header}\ngene_id{',normalized' * 9}\n{body}"), SIGNAL, journal)
    header, body = interleaved({"{}": SIGNAL, "{}!": COUNTS}).to_csv().replace("!", "").split("\n", 1)
    assert_reads(write("two.csv", f"{header}\ngene{',RPKM,raw_count' * 9}\n{body}"), COUNTS, journal)


def test_a_gene_of_words_is_not_a_second_header_row(write, journal):
    table = SIGNAL.astype(str)
    table.iloc[0] = "too low"
    with pytest.raises(InputError, match='"too low" is not a number'):
        read_cohort(write("m.csv", table.to_csv()), None, journal)


def long_table():
    table = SIGNAL.reset_index(names="Protein").melt("Protein", var_name="SampleID", value_name="level")
    limit = table["Protein"].str[1:].astype(int) / 8
    limit[3] = np.nan
    return table.assign(flag="PASS", limit=limit)[["SampleID", "Protein", "flag", "limit", "level"]]


@pytest.mark.parametrize("sheet", [None, SHEET])
@pytest.mark.parametrize("order", ["SampleID", "Protein", "level"])
def test_a_long_table(order, sheet, write, journal):
    table = long_table().sort_values(order, ignore_index=True)
    for source in (
        table,
        write("long.csv", table.to_csv(index=False) + "Run in May\n"),
        write("r.csv", table.to_csv()),
    ):
        assert_reads(source, SIGNAL, journal, sheet)


def test_a_long_table_that_can_be_read_two_ways(journal):
    table = long_table()
    with pytest.raises(InputError, match=r"long table.*\(level, other\)"):
        read_cohort(table.assign(other=table["level"] * 2), None, journal)
    with pytest.raises(InputError, match=r"long table.*A-1 with g000"):
        read_cohort(pd.concat([table, table.head(1)], ignore_index=True), None, journal)


def test_duplicate_spots_are_not_a_long_table(journal):
    spots = pd.concat([(SIGNAL - 1).assign(spot="a"), (SIGNAL + 1).assign(spot="b")])
    assert_reads(spots, SIGNAL, journal)


def test_an_h5ad_file_without_x(tmp_path, journal):
    def saved(*layers):
        data = anndata.AnnData(obs=pd.DataFrame(index=SAMPLES), var=pd.DataFrame(index=GENES))
        for layer in layers:
            data.layers[layer] = (COUNTS if layer == "counts" else SIGNAL).T.to_numpy()
        data.write_h5ad(path := tmp_path / f"{'-'.join(layers)}_.h5ad")
        return path

    assert_reads(saved("tpm"), SIGNAL, journal)
    assert_reads(saved("abundance", "counts"), COUNTS, journal)
    with pytest.raises(InputError, match=r"X is empty.*fpkm, tpm"):
        read_cohort(saved("tpm", "fpkm"), None, journal)
    with pytest.raises(InputError, match="X is empty"):
        read_cohort(saved(), None, journal)
