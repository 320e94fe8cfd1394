import anndata
import pandas as pd
import pytest
from scipy import sparse

from latentsig import InputError
from latentsig.io.cohorts import read_cohort
from tests.io.matrix.forms import BODY, FRAME, ROWS, SERIES, TEXTS, TSV, assert_is_the_frame


@pytest.mark.parametrize("form", TEXTS)
def test_text_forms(form, write, journal):
    assert_is_the_frame(read_cohort(write("matrix.txt", TEXTS[form]), None, journal))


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
