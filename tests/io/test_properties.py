"""Whatever the bytes, a parser either reads them or raises the product's input error."""

import contextlib

import pytest
from hypothesis import given
from hypothesis import strategies as st

from latentsig import InputError, load_recipe
from latentsig.core.journal import Journal
from latentsig.io.cohorts import read_cohort
from latentsig.io.knowledge.annotation import read_annotation
from latentsig.io.knowledge.gene_lists import read_genes
from latentsig.io.knowledge.gene_sets import read_collections
from latentsig.io.knowledge.links import read_edges
from latentsig.io.knowledge.relations import read_disease_genes, read_regulation
from latentsig.io.samples.sheets import read_sheet
from tests.io.matrix.forms import FRAME, TEXTS


def matrix(path, journal):
    return read_cohort(path, None, journal)


FAMILY = (
    "^DATABASE = Geo\n^PLATFORM = GPL1\nID\tGene Symbol\np\tTP53\n^SAMPLE = GSM1\n!Sample_characteristics_ch1 = a:"
    " b\nID_REF\tVALUE\np\t1.5\nq\t2\n"
)
PARSERS = {
    **{
        form: ("m.txt", TEXTS[form], matrix)
        for form in ("tsv", "semicolons and decimal commas", "GCT 1.3", "series matrix", "GDS")
    },
    "family": ("m.soft", FAMILY, matrix),
    "counts": ("a.counts", "TP53\t4\nMYC\t0\n__no_feature\t7\n", matrix),
    "sheet": (
        "s.csv",
        "sample,patient,arm\n01005,p,a\n1e3,p,b\nS3,q,a\nS4,r,\n",
        lambda path, journal: read_cohort(FRAME, path, journal),
    ),
    "cls": ("s.cls", "4 2 1\n# a b\n0 0 1 1\n", read_sheet),
    "ranking": ("r.rnk", "TP53\t2.5\nMYC\t-1\nABL1\t0\n", read_genes),
    "list": ("g.txt", "gene\nTP53\nMYC\n", read_genes),
    "gmt": ("s.gmt", "one\tx\tTP53\tMYC\ntwo\t\tABL1\n", read_collections),
    "gtf": ("a.gtf", '1\th\tgene\t5\t9\t.\t-\t.\tgene_id "G"; gene_name "TP53";\n', read_annotation),
    "annotation": ("a.csv", "id,symbol\na,TP53\nb,MYC\n", read_annotation),
    "edges": (
        "e.tsv",
        "node1\tnode2\tcombined_score\nA\tB\t0.9\nA\tC\t0.5\n",
        lambda path, journal: read_edges(path, load_recipe().network, journal),
    ),
    "targets": ("t.csv", "lncrna,target\nH19,TP53\n", read_regulation),
    "diseases": ("d.csv", "symbol,disease\nTP53,flu\n", lambda path, journal: read_disease_genes(path, "flu", journal)),
}
PIECES = st.sampled_from([*b'\t\n\r,;" .#!^=-09\0\xff']).map(lambda byte: bytes([byte]))
PIECES |= st.sampled_from(
    [b"", b"NA", b"1e999", b"\n\n", b"2-Sep", "\u00b2".encode(), "\u0663".encode(), b"9" * 30]
) | st.binary(max_size=4)
EDITS = st.lists(
    st.tuples(st.floats(0, 1), st.sampled_from([0, 0, 1, 1, 3, 12, 60, 999]), PIECES), min_size=1, max_size=4
)


@pytest.mark.parametrize("form", PARSERS)
@given(edits=EDITS)
def test_only_input_errors(form, edits, write):
    name, text, parse = PARSERS[form]
    data = text.encode()
    for where, length, piece in edits:
        at = int(where * len(data))
        data = data[:at] + piece + data[at + length :]
    with contextlib.suppress(InputError):
        assert parse(write(name, data), Journal()) is not None


@pytest.mark.parametrize("form", PARSERS)
def test_the_unedited_files_are_read(form, write):
    name, text, parse = PARSERS[form]
    assert parse(write(name, text), Journal()) is not None
