import pytest

from latentsig import InputError
from latentsig.io.knowledge.gene_lists import read_gene_list, read_genes


@pytest.mark.parametrize(
    "text",
    [
        "TP53\t2.5\nMYC\t-1\nNA\t0.25\n",
        "# from limma\ngene\tscore\nTP53\t2.5\nMYC\t-1\n\nNA\t0.25\n",
        "\ufeffMy ranking;\r\nTP53;2,5\r\nMYC;-1\r\nNA;0,25\r\n",
        "TP53\t2.5\nMYC\t\u22121\nNA\t0.25\nTotal\t1.75\n",
        "gene,log2fc,t,p\nTP53,1,2.5,0.1\nMYC,1,-1,0.2\nNA,2,0.25,0.3\n",
    ],
)
def test_ranking_forms(text, write, journal):
    assert read_genes(write("r.rnk", text), journal)["score"].to_dict() == {"TP53": 2.5, "MYC": -1, "NA": 0.25}


def test_a_ranking_of_ties_is_refused(write, journal):
    with pytest.raises(InputError, match="cannot be ranked"):
        read_genes(write("r.rnk", "A\t1\nB\t1\n"), journal)


@pytest.mark.parametrize(
    "text",
    [
        "TP53\nSEPT2\nMYC\n",
        "Genes of interest\nGene\r\n TP53\r\n\r\n2-Sep\r\nMYC\r\nTP53",
        "TP53, SEPT2, MYC\n",
        "TP53;\nSEPT2;\nMYC;\n",
        "gene\tsymbol\tstability\np1\tTP53\t1\np2\tSEPT2\t0.5\nMYC\t\t0.2\n",
    ],
)
def test_gene_list_forms(text, write, journal):
    assert read_gene_list(write("genes.txt", text), journal) == ["TP53", "SEPT2", "MYC"]
