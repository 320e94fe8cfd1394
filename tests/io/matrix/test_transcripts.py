import pytest

from latentsig.io.cohorts import read_cohort
from tests.io.matrix.tool_outputs import GENES, TRANSCRIPTS, by_symbol, salmon

SYMBOLS = ["TP53", "TP53", "MYC"]
TX2GENE = "".join("\t".join(row) + "\n" for row in zip(TRANSCRIPTS, GENES, SYMBOLS, strict=True))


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
