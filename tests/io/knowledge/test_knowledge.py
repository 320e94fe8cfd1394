import gzip

import pytest

from latentsig import InputError, load_recipe
from latentsig.io.knowledge.annotation import read_annotation
from latentsig.io.knowledge.gene_lists import read_gene_list, read_genes
from latentsig.io.knowledge.gene_sets import read_collections
from latentsig.io.knowledge.links import read_edges
from latentsig.io.knowledge.relations import read_disease_genes, read_regulation

NETWORK = load_recipe().network


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.csv", "id,symbol\nENSG01234567,TP53\nb,MYC\n"),
        ("a.txt", "ENSG01234567\tTP53\nb\tMYC\n"),
        ("hgnc.tsv", "hgnc_id\tsymbol\tname\tensembl_gene_id\nHGNC:1\tTP53\tp53\tENSG01234567\n"),
        (
            "a.annot",
            (
                "^Annotation\n#ID = id\n!platform_table_begin\nID\tGene title\tGene"
                " symbol\nENSG01234567\tp53\tTP53\n!platform_table_end\n"
            ),
        ),
        (
            "a.gtf",
            (
                '#!build\n17\thavana\tgene\t5\t9\t.\t-\t.\tgene_id "ENSG01234567.2"; gene_name "TP53"; gene_type'
                ' "protein_coding";\n'
            ),
        ),
    ],
)
def test_annotation_forms(name, text, write, journal):
    assert read_annotation(write(name, text), journal).symbols_for(["ENSG01234567.9", "other"], journal) == ["TP53", ""]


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
    with pytest.raises(InputError, match="ranks nothing"):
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


@pytest.mark.parametrize(
    "text",
    [
        "TP53\tMDM2\n",
        "gene1,gene2\nTP53,MDM2\n",
        "#node1\tnode2\texperimentally_determined_interaction\tdatabase_annotated\tcombined_score\nTP53\tMDM2\t0.3\t0.3\t0.5\nTP53\tMYC\t0.3\t0\t0.9\n",
    ],
)
def test_edge_forms(text, write, journal):
    assert read_edges(write("edges.tsv", text), NETWORK, journal).to_numpy().tolist() == [["TP53", "MDM2"]]


def test_strings_bulk_links_need_the_protein_table_beside_them(write, journal):
    text = (
        b"protein1 protein2 experimental database textmining combined_score\n9606.P1 9606.P2 0 900 0 900\n9606.P1"
        b" 9606.P3 0 0 900 900\n"
    )
    links = write("9606.protein.links.detailed.txt.gz", gzip.compress(text))
    with pytest.raises(InputError, match=r"protein\.info"):
        read_edges(links, NETWORK, journal)
    write(
        "9606.protein.info.txt",
        "#string_protein_id\tpreferred_name\tsize\n9606.P1\tTP53\t1\n9606.P2\tMDM2\t1\n9606.P3\tMYC\t1\n",
    )
    assert read_edges(links, NETWORK, journal).to_numpy().tolist() == [["TP53", "MDM2"]]
    by_text = load_recipe().changed({"network.channels": ["textmining"]}).network
    assert read_edges(links, by_text, journal).to_numpy().tolist() == [["TP53", "MYC"]]


def test_regulators_and_diseases(write, journal):
    assert read_regulation(write("t.csv", "pmid,Target,lncRNA\n1,SEPT2,HOTAIR\n"), journal).to_numpy().tolist() == [
        ["HOTAIR", "SEPTIN2"]
    ]
    table = write("d.csv", "symbol,disease\nTP53,Lung cancer\nIL13,Asthma\n")
    assert read_disease_genes(table, "lung cancer", journal) == {"TP53"}
    with pytest.raises(InputError, match='Did you mean "Asthma"'):
        read_disease_genes(table, "astma", journal)
