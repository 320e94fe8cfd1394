import pytest

from latentsig.io.knowledge.annotation import read_annotation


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
