"""What STAR, HTSeq, Salmon and kallisto write."""

import gzip

import pytest

from latentsig import InputError
from latentsig.io.cohorts import read_cohort

NO_FEATURE = {"unstranded": (100, 560, 540), "forward": (100, 120, 1000), "reverse": (100, 1000, 120)}
TRANSCRIPTS = ["ENST00000000001.2", "ENST00000000002.1", "ENST00000000003.1"]
GENES = ["ENSG00000141510.1", "ENSG00000141510.1", "ENSG00000136997.4"]
SYMBOLS = ["TP53", "TP53", "MYC"]
TX2GENE = "".join("\t".join(row) + "\n" for row in zip(TRANSCRIPTS, GENES, SYMBOLS, strict=True))


def star(library):
    return "N_unmapped\t7\t7\t7\nN_noFeature\t{}\t{}\t{}\nTP53\t50\t41\t32\n".format(*NO_FEATURE[library])


def salmon(ids, counts=(10, 20, 40)):
    rows = (f"{id_}\t9\t9\t1\t{count}\n" for id_, count in zip(ids, counts, strict=True))
    return "Name\tLength\tEffectiveLength\tTPM\tNumReads\n" + "".join(rows)


def by_symbol(cohort):
    return dict(zip(cohort.symbols, cohort.values[0].tolist(), strict=True))


@pytest.mark.parametrize("header", ["", "gene_id\tunstranded\tstranded_first\tstranded_second\n"])
@pytest.mark.parametrize(("library", "count"), [("unstranded", 50), ("forward", 41), ("reverse", 32)])
def test_stars_column_follows_the_library(library, count, header, write, journal):
    write("star/AReadsPerGene.out.tab", header + star(library))
    write("star/ASJ.out.tab", "chr1\t14830\t14969\t2\t2\nchr1\t15039\t15795\t2\t2\n")
    path = write("star/BReadsPerGene.out.tab", header + star(library))
    assert read_cohort(path, None, journal).values.tolist() == [[count]]
    cohort = read_cohort(path.parent, None, journal)
    assert (list(cohort.samples), cohort.values.tolist()) == (["A", "B"], [[count], [count]])
    assert library in journal.decisions[-1]


def test_a_stranded_column_that_lacks_the_genes_reads_is_not_used(write, journal):
    assert read_cohort(write("A.tab", star("reverse").replace("32", "3")), None, journal).values.tolist() == [[50]]


def test_libraries_of_two_kinds_share_the_unstranded_column(write, journal):
    write("star/A.tab", star("reverse"))
    assert read_cohort(write("star/B.tab", star("forward")).parent, None, journal).values.tolist() == [[50], [50]]
    assert "1 forward-stranded, 1 reverse-stranded" in journal.cautions[0]


def test_htseq_with_attributes(write, journal):
    path = write("counts/A.txt", "XLOC_1\tTP53\tcoding\t40\nXLOC_2\tMYC\tcoding\t0\n__no_feature\t\t\t7\n")
    for source in (path, path.parent):
        cohort = read_cohort(source, None, journal)
        assert (list(cohort.samples), by_symbol(cohort)) == (["A"], {"TP53": 40, "MYC": 0})


@pytest.mark.parametrize("genes", [("TP53", "MYC"), ("gene1", "gene2")])
def test_htseq_of_several_alignments_needs_a_header(genes, write, journal):
    text = "{}\t40\t50\t60\n{}\t0\t1\t2\n__no_feature\t7\t7\t7\n".format(*genes)
    with pytest.raises(InputError, match="samples have no names"):
        read_cohort(write("counts.txt", text), None, journal)
    assert list(read_cohort(write("counts.txt", "tag\t1\t2\t3\n" + text), None, journal).samples) == ["1", "2", "3"]


def test_a_pipelines_folder(write, journal):
    for sample in "AB":
        write(f"run/salmon/{sample}/quant.sf", salmon(TRANSCRIPTS))
        write(f"run/salmon/{sample}/quant.genes.sf", salmon(GENES[1:], (31, 40)))
        write(f"run/salmon/{sample}/aux_info/ambig_info.tsv", "UniqueCount\tAmbigCount\n1\t2\n3\t4\n")
        write(f"run/salmon/{sample}/aux_info/eq_classes.txt.gz", gzip.compress(b"3\n2\na\nb\n"))
        write(f"run/qc/{sample}.biotypes.tsv", "coding\t70\n")
    folder = write("run/merged.gene_counts.tsv", "gene_id\tA\tB\nx\t1\t2\n").parent
    cohort = read_cohort(folder, None, journal)
    assert (list(cohort.samples), by_symbol(cohort)) == (["A", "B"], {"TP53": 31, "MYC": 40})
    write("run/salmon/C/quant.sf", salmon(TRANSCRIPTS))
    assert list(read_cohort(folder, None, journal).samples) == ["A", "B", "C"]
    write("run/salmon/D/quant.sf", "")
    with pytest.raises(InputError, match="empty"):
        read_cohort(folder, None, journal)


def test_count_files_of_two_tools_are_refused(write, journal):
    write("run/A/quant.sf", salmon(TRANSCRIPTS))
    with pytest.raises(InputError, match="several kinds"):
        read_cohort(write("run/A.tab", star("reverse")).parent, None, journal)


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("tx2gene.tsv", TX2GENE),
        ("tx2gene.tsv", "transcript_id\tgene_id\tgene_name\n" + TX2GENE),
        ("map.tsv", "TXNAME\tGENEID\n" + TX2GENE.replace("\tTP53", "").replace("\tMYC", "").replace(".2", "")),
        ("map.tsv", "id\tsymbol\n" + "".join(f"{t}\t{s}\n" for t, s in zip(TRANSCRIPTS, SYMBOLS, strict=True))),
        (
            "genes.gtf",
            "".join(
                f'1\th\texon\t5\t9\t.\t-\t.\tgene_id "{g}"; transcript_id "{t}"; gene_name "{s}";\n'
                for t, g, s in zip(TRANSCRIPTS, GENES, SYMBOLS, strict=True)
            ),
        ),
    ],
)
def test_transcripts_are_summed_by_an_annotation(name, text, write, journal):
    folder = write("run/A/quant.sf", salmon(TRANSCRIPTS)).parents[1]
    assert by_symbol(read_cohort(folder, None, journal, annotation=write(name, text))) == {"TP53": 30, "MYC": 40}


def test_transcripts_are_summed_by_the_folders_table_or_their_ids(write, journal):
    folder = write("run/A/quant.sf", salmon(TRANSCRIPTS)).parents[1]
    assert list(read_cohort(folder, None, journal).genes) == TRANSCRIPTS
    assert "--annotation" in journal.decisions[-2]
    write("run/salmon_tx2gene.tsv", TX2GENE)
    assert by_symbol(read_cohort(folder, None, journal)) == {"TP53": 30, "MYC": 40}
    text = salmon([f"{t}|{g}|-|-|" for t, g in zip(TRANSCRIPTS, GENES, strict=True)])
    path = write("kallisto/A/abundance.tsv", text.replace("Name", "target_id").replace("NumReads", "est_counts"))
    cohort = read_cohort(path.parents[1], None, journal)
    assert (list(cohort.samples), by_symbol(cohort)) == (["A"], {"TP53": 30, "MYC": 40})
