import pytest

from latentsig import InputError
from latentsig.io.knowledge.relations import read_disease_genes, read_regulation

LINKS = """ncRNA Symbol\tncRNA Category\tSpecies\tDisease Name
HOTAIR\tLncRNA\tHomo sapiens\tBreast Neoplasms
Neat1\tLncRNA\tMus musculus\tBreast Neoplasms
FOXO3\tCircRNA\tHomo sapiens\tBreast Neoplasms
H19\tLncRNA\tHomo sapiens\tStomach Neoplasms
MALAT1\tLncRNA\tHomo sapiens\tCarcinoma, Non-Small-Cell Lung
TUG1\tLncRNA\tHomo sapiens\tSmall Cell Lung Carcinoma
PVT1\tLncRNA\tHomo sapiens\tAdrenal Gland Neoplasms
GAS5\tLncRNA\tHomo sapiens\tCarcinoma, Renal Cell
MEG3\tLncRNA\tHomo sapiens\tAlzheimer Disease
Xist\tLncRNA\tRattus norvegicus\tAsthma
"""


@pytest.mark.parametrize(
    ("disease", "genes"),
    [
        ("breast cancer", {"HOTAIR"}),
        ("Breast Neoplasms", {"HOTAIR"}),
        ("gastric tumours", {"H19"}),
        ("lung cancer", {"MALAT1", "TUG1"}),
        ("small cell lung cancer", {"TUG1"}),
        ("non-small cell lung cancer", {"MALAT1"}),
        ("renal cancer", {"GAS5"}),
        ("Alzheimer's disease", {"MEG3"}),
    ],
)
def test_everyday_names_find_the_human_lncrnas_under_mesh_headings(disease, genes, write, journal):
    assert read_disease_genes(write("links.tsv", LINKS), disease, journal) == genes


def test_a_disease_with_no_human_link_is_refused(write, journal):
    with pytest.raises(InputError, match="Rattus"):
        read_disease_genes(write("links.tsv", LINKS), "asthma", journal)


def test_regulators_and_diseases(write, journal):
    assert read_regulation(write("t.csv", "pmid,Target,lncRNA\n1,SEPT2,HOTAIR\n"), journal).to_numpy().tolist() == [
        ["HOTAIR", "SEPTIN2"]
    ]
    table = write("d.csv", "symbol,disease\nTP53,Lung cancer\nIL13,Asthma\n")
    assert read_disease_genes(table, "lung cancer", journal) == {"TP53"}
    with pytest.raises(InputError, match='Did you mean "Asthma"'):
        read_disease_genes(table, "astma", journal)
