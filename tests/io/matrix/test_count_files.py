import gzip

import pytest

from latentsig import InputError
from latentsig.io.cohorts import read_cohort
from tests.io.matrix.tool_outputs import GENES, TRANSCRIPTS, by_symbol, salmon, star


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
        ("{}.htseq.counts", "TP53\t{}\nMYC\t0\n__no_feature\t7\n"),
        ("{}.ReadsPerGene.out.tab", "N_unmapped\t7\t7\t7\nTP53\t{}\t1\t1\nMYC\t0\t1\t1\n"),
        (
            "{}/x.star_gene_counts.tsv",
            "# gene-model\ngene_id\tgene_name\tunstranded\ttpm\nN_unmapped\t\t7\t\nTP53\tTP53\t{}\t1\nMYC\tMYC\t0\t1\n",
        ),
        (
            "{}.genes.results",
            "gene_id\ttranscript_id(s)\tlength\texpected_count\tTPM\nTP53\ta,b\t9\t{}.00\t1\nMYC\tc\t9\t0\t1\n",
        ),
        ("{}/quant.sf", "Name\tLength\tEffectiveLength\tTPM\tNumReads\nTP53\t9\t9\t1\t{}\nMYC\t9\t9\t1\t0\n"),
    ],
)
def test_a_folder_of_count_files(name, text, write, journal):
    for sample, count in (("A", 40), ("B", 50)):
        write(f"counts/{name.format(sample)}", text.format(count))
    cohort = read_cohort(write("counts/MANIFEST.txt", "id\tfilename\n1\tx\n").parent, None, journal)
    assert (list(cohort.samples), cohort.scale, cohort.values.tolist()) == (["A", "B"], "counts", [[0, 40], [0, 50]])


@pytest.mark.parametrize(("header", "sample"), [("", "patient"), ("feature\t01005\n", "01005")])
def test_one_sample_of_logs_is_not_taken_for_counts(header, sample, write, journal):
    cohort = read_cohort(write("patient.tsv", f"{header}MYC\t1.5\nTP53\t2.25\n"), None, journal)
    assert (list(cohort.samples), cohort.scale, cohort.values.tolist()) == ([sample], "log", [[1.5, 2.25]])


def test_a_cut_count_file_is_refused(write, journal):
    write("counts/A.counts", "TP53\t1\nMYC\t2\n")
    with pytest.raises(InputError, match="not the 2 of"):
        read_cohort(write("counts/B.counts", "TP53\t1\n").parent, None, journal)
