import numpy as np
import pytest

from tests.io.matrix.wide_tables import COUNTS, GENES, assert_reads

POSITIONS = np.arange(90) * 1000 + 50_000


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
