import pytest

from latentsig import InputError
from latentsig.io.cohorts import read_cohort
from tests.io.matrix.tool_outputs import by_symbol
from tests.io.matrix.wide_tables import COUNTS, SIGNAL, assert_reads, interleaved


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


def test_a_second_header_row(write, journal):
    header, body = SIGNAL.to_csv().split("\n", 1)
    assert_reads(write("one.csv", f"{header}\ngene_id{',normalized' * 9}\n{body}"), SIGNAL, journal)
    header, body = interleaved({"{}": SIGNAL, "{}!": COUNTS}).to_csv().replace("!", "").split("\n", 1)
    assert_reads(write("two.csv", f"{header}\ngene{',RPKM,raw_count' * 9}\n{body}"), COUNTS, journal)


def test_a_gene_of_words_is_not_a_second_header_row(write, journal):
    table = SIGNAL.astype(str)
    table.iloc[0] = "too low"
    with pytest.raises(InputError, match='"too low" is not a number'):
        read_cohort(write("m.csv", table.to_csv()), None, journal)
