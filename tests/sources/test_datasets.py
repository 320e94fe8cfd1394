import gzip
import io
import shlex
import zipfile

import pytest

import latentsig
from latentsig import InputError
from tests.sources.answers import CAPTCHA, GEO, GMT, HGNC, serve_series

PLATFORM = b"^PLATFORM = GPL570\n!platform_table_begin\nID\tGene Symbol\np1\tTP53\np2\tMYC\n!platform_table_end\n"


def as_keywords(use):
    words = shlex.split(use)
    return {"expr": words[0]} | {flag[2:]: value for flag, value in zip(words[1::2], words[2::2], strict=True)}


@pytest.mark.parametrize("annotated", [True, False])
def test_a_geo_series_comes_with_its_platform(server, annotated):
    serve_series(server, "p1\t1.5\t2.5\np2\t3.5\t4.5\n")
    route = (
        f"{GEO}/platforms/GPLnnn/GPL570/annot/GPL570.annot.gz"
        if annotated
        else "/www.ncbi.nlm.nih.gov/geo/query/acc.cgi"
    )
    server.routes[route] = [gzip.compress(PLATFORM) if annotated else PLATFORM]
    found = latentsig.inspect(**as_keywords(latentsig.fetch("gse42568", **server.options).uses[0]))
    assert (found.sample_count, found.mapped) == (2, 1) and "arm" in list(found.columns["column"])


def test_several_series_get_a_table_of_cohorts(server):
    for series in ("GSE42568", "GSE42569"):
        serve_series(server, "p1\t1.5\t2.5\np2\t3.5\t4.5\n", series)
    server.routes["/www.ncbi.nlm.nih.gov/geo/query/acc.cgi"] = [PLATFORM]
    flag, table = shlex.split(latentsig.fetch(["GSE42568", "GSE42569"], **server.options).uses[-1])
    found = latentsig.inspect(cohorts=table)
    assert flag == "--cohorts" and list(found.cohorts["cohort"]) == ["GSE42568", "GSE42569"]
    assert found.genes_in_all == 2 and list(found.cohorts["samples"]) == [2, 2]


def test_an_rna_seq_series_comes_with_ncbis_counts(server):
    serve_series(server, "")
    assert "supplementary" in latentsig.fetch("GSE42568", **server.options).cautions[0]
    server.routes["/www.ncbi.nlm.nih.gov/geo/download/"] = [
        CAPTCHA,
        gzip.compress(b"GeneID\tGSM1\tGSM2\n7157\t50\t0\n4609\t7\t9\n"),
    ]
    found = latentsig.inspect(**as_keywords(latentsig.fetch("GSE42568", **server.options).uses[0]))
    assert (found.scale, found.id_type) == ("counts", "Entrez")


@pytest.mark.parametrize("table", [b"ID\tGB_ACC\np1\tAA1234\n", b"ID\tGB_ACC\tGene Symbol\np1\tAA1234\t\n"])
def test_a_platform_without_symbols_is_not_suggested(server, table):
    serve_series(server, "p1\t1.5\t2.5\np2\t3.5\t4.5\n")
    server.routes["/www.ncbi.nlm.nih.gov/geo/query/acc.cgi"] = [b"^PLATFORM = GPL570\n!platform_table_begin\n" + table]
    fetched = latentsig.fetch(["GSE42568", "GPL570"], **server.options)
    (use,) = fetched.uses
    assert latentsig.inspect(**as_keywords(use)).gene_count == 2
    assert "no gene symbols" in fetched.cautions[0]


def test_every_name_is_checked_before_any_download(server):
    with pytest.raises(InputError, match="no source"):
        latentsig.fetch(["hgnc", "reactom"], **server.options)
    assert not server.asked


def test_a_tcga_cohort_gets_one_sample_table(server):
    tables = {
        "star_counts": "Ensembl_ID\tTCGA-A1-0001-01A\tTCGA-A1-0001-11A\nENSG00000141510.1\t3.5\t4.5\n",
        "clinical": (
            "sample\tajcc_pathologic_stage.diagnoses\nTCGA-A1-0001-01A\tStage IIA\nTCGA-A1-0001-11A\tStage IIA\n"
        ),
        "survival": "sample\tOS.time\tOS\nTCGA-A1-0001-01A\t50\t1\n",
    }
    server.routes |= {
        f"/gdc-hub.s3.us-east-1.amazonaws.com/download/TCGA-BRCA.{kind}.tsv.gz": [gzip.compress(text.encode())]
        for kind, text in tables.items()
    }
    columns = latentsig.inspect(
        **as_keywords(latentsig.fetch("TCGA-BRCA", **server.options).uses[0])
    ).columns.set_index("column")["values"]
    assert (columns["ajcc_pathologic_stage.diagnoses"], columns["OS.time"]) == ("normal (1), Stage IIA (1)", "50 (1)")


def test_gene_sets_network_and_annotation_are_usable_as_fetched(server):
    with zipfile.ZipFile(packed := io.BytesIO(), "w") as archive:
        archive.writestr("ReactomePathways.gmt", GMT)
    string = "/stringdb-downloads.org/download/{0}.v12.0/9606.{0}.v12.0.txt.gz"
    server.routes |= {
        "/reactome.org/download/current/ReactomePathways.gmt.zip": [packed.getvalue()],
        "/data.wikipathways.org/current/gmt/": [
            b"<a>wikipathways-20250110-gmt-Homo_sapiens.gmt</a><a>wikipathways-20250110-gmt-Mus_musculus.gmt</a>"
        ],
        "/data.wikipathways.org/current/gmt/wikipathways-20250110-gmt-Homo_sapiens.gmt": [GMT],
        "/data.broadinstitute.org/gsea-msigdb/msigdb/release/2025.1.Hs/c2.cp.kegg_legacy.v2025.1.Hs.symbols.gmt": [GMT],
        string.format("protein.info"): [gzip.compress(b"#id\tname\n9606.A\tMLH1\n9606.B\tPMS2\n")],
        string.format("protein.links.detailed"): [
            gzip.compress(b"protein1 protein2 experimental database\n9606.A 9606.B 900 0\n")
        ],
        HGNC: [b"hgnc_id\tsymbol\nHGNC:1\tMLH1\n"],
        "/ftp.ebi.ac.uk/pub/databases/gencode/Gencode_human/release_38/gencode.v38.annotation.gtf.gz": [
            gzip.compress(b'3\th\tgene\t1\t9\t.\t+\t.\tgene_id "HGNC:1"; gene_name "MLH1";\n')
        ],
    }
    fetched = latentsig.fetch(["reactome", "wikipathways", "kegg", "string", "hgnc", "gencode"], **server.options)
    *sets, edges, hgnc, gencode = (shlex.split(use)[1] for use in fetched.uses)
    assert latentsig.enrich(["MLH1", "PMS2"], sets=sets, quiet=True).enrichment["collection"].nunique() == 3
    for annotation in (hgnc, gencode):
        assert list(latentsig.network(["HGNC:1"], edges=edges, annotation=annotation).nodes["gene"]) == ["MLH1", "PMS2"]
