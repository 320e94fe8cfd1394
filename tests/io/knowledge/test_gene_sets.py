import pytest

from latentsig.io.knowledge.gene_sets import read_collections


@pytest.mark.parametrize(
    "text",
    [
        "one, two\tabout\tTP53\tMYC\nother\t\tSEPT2\n",
        "one, two\t\t7157\t4609\t\nother\t\t4735\t\t\n",
        "\ufeffSets;;;\r\none, two;x;TP53;MYC\r\nother;;2-Sep;\r\n",
        '"one, two",,TP53,MYC\nother,,SEPT2,\n',
    ],
)
def test_gmt_forms(text, write, journal):
    assert read_collections(write("s.gmt", text), journal)[0].sets == {
        "one, two": ("TP53", "MYC"),
        "other": ("SEPTIN2",),
    }
