import pandas as pd

from latentsig.io.output.writers import write_table
from latentsig.io.text.tables import read_table


def test_formulas_stay_text_and_read_back(tmp_path, journal):
    names = ["=SUM(A1)", "+cmd|x", "-2+3", "@x", 'a\t"b"', "-"]
    write_table(pd.DataFrame({"gene": names, "=x": [-1.5, 2, 1e-300, 4, None, 6]}), tmp_path / "t.tsv")
    raw = pd.read_csv(tmp_path / "t.tsv", sep="\t")
    assert list(raw.columns) == ["gene", "'=x"] and list(raw["gene"][:4]) == [f"'{name}" for name in names[:4]]
    assert list(raw["'=x"][:3]) == [-1.5, 2, 1e-300]
    assert list(read_table(tmp_path / "t.tsv", journal)["gene"]) == names
