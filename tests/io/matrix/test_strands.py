import pytest

from latentsig.io.cohorts import read_cohort
from tests.io.matrix.tool_outputs import star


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
