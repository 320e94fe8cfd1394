"""Downloads and look-ups against a server of the test's own, on loopback."""

import gzip
import hashlib
import io
import json
import re
import shlex
import socket
import threading
import zipfile
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qs, urlsplit

import pytest

import latentsig
from latentsig import InputError
from latentsig.sources import client
from latentsig.sources.addresses import Addresses

CAPTCHA = b"<!DOCTYPE html><html><body>Are you a robot?</body></html>"
SERIES = (
    '!Series_geo_accession\t"GSE1"\n!Sample_geo_accession\tGSM1\tGSM2\n!Sample_platform_id\tGPL570\tGPL570\n!Sample_characteristics_ch1\tarm:'
    " a\tarm: b\n!series_matrix_table_begin\nID_REF\tGSM1\tGSM2\n{}!series_matrix_table_end\n"
)
PLATFORM = b"^PLATFORM = GPL570\n!platform_table_begin\nID\tGene Symbol\np1\tTP53\np2\tMYC\n!platform_table_end\n"
GMT = b"repair\tx\tMLH1\tMSH2\tMSH3\tMSH6\tPMS2\nother\tx\tTP53\tMYC\tABL1\tEGFR\tKRAS\n"
HGNC = "/storage.googleapis.com/public-download-files/hgnc/tsv/tsv/hgnc_complete_set.txt"
GEO = "/ftp.ncbi.nlm.nih.gov/geo"


class Handler(BaseHTTPRequestHandler):
    """A route's answers come in turn, and the last one repeats: bytes, a status, "cut", "slow" or a function."""

    def do_GET(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        self.server.asked.append((self.path, body))
        answers = self.server.routes.get(self.path) or self.server.routes.get(urlsplit(self.path).path) or [404]
        answer = answers.pop(0) if len(answers) > 1 else answers[0]
        if answer == "slow":
            self.server.released.wait(5)
            return
        data = (
            json.dumps(answer(self.path, body)).encode()
            if callable(answer)
            else answer
            if isinstance(answer, bytes)
            else b"part"
        )
        self.send_response(answer if isinstance(answer, int) else 200)
        self.send_header("Content-Length", str(len(data) + 100 * (answer == "cut")))
        self.send_header("Retry-After", "7")
        self.end_headers()
        self.wfile.write(data)

    do_POST = do_GET

    def log_message(self, *_):
        pass


@pytest.fixture
def server(write, tmp_path, monkeypatch):
    served = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
    served.routes, served.asked, served.waits, served.released = {}, [], [], threading.Event()
    served.options = {
        "sources": write("sources.toml", f'mirror = "http://127.0.0.1:{served.server_port}"'),
        "out": tmp_path / "out",
        "force": True,
    }
    monkeypatch.setenv("LATENTSIG_CACHE", str(tmp_path / "cache"))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.setattr(client, "sleep", served.waits.append)
    threading.Thread(target=served.serve_forever, args=(0.01,)).start()
    yield served
    served.released.set()
    served.shutdown()
    served.server_close()


def as_keywords(use):
    words = shlex.split(use)
    return {"expr": words[0]} | {flag[2:]: value for flag, value in zip(words[1::2], words[2::2], strict=True)}


def serve_series(server, rows):
    folder = f"{GEO}/series/GSE42nnn/GSE42568/matrix/"
    server.routes[folder] = [b'<html><a href="GSE42568_series_matrix.txt.gz">x</a></html>']
    server.routes[f"{folder}GSE42568_series_matrix.txt.gz"] = [gzip.compress(SERIES.format(rows).encode())]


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


def test_an_rna_seq_series_comes_with_ncbis_counts(server):
    serve_series(server, "")
    assert "supplementary" in latentsig.fetch("GSE42568", **server.options).cautions[0]
    server.routes["/www.ncbi.nlm.nih.gov/geo/download/"] = [
        CAPTCHA,
        gzip.compress(b"GeneID\tGSM1\tGSM2\n7157\t50\t0\n4609\t7\t9\n"),
    ]
    found = latentsig.inspect(**as_keywords(latentsig.fetch("GSE42568", **server.options).uses[0]))
    assert (found.scale, found.id_type) == ("counts", "Entrez")


def test_forbidden_is_asked_again_and_never_taken_for_absent(server):
    serve_series(server, "")
    server.routes["/www.ncbi.nlm.nih.gov/geo/download/"] = [*[403] * 5, gzip.compress(b"GeneID\tGSM1\n7157\t5\n")]
    with pytest.raises(InputError, match="status 403"):
        latentsig.fetch("GSE42568", **server.options)
    assert "raw_counts" in latentsig.fetch("GSE42568", **server.options).uses[0]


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


def test_a_new_months_listing_is_followed_and_the_last_serves_offline(server):
    folder = "/data.wikipathways.org/current/gmt/"
    for month in ("01", "02"):
        name = f"wikipathways-2025{month}10-gmt-Homo_sapiens.gmt"
        server.routes = {folder: [name.encode()], folder + name: [GMT]}
        assert latentsig.fetch("wikipathways", **server.options).files["wikipathways.gmt"].source.endswith(name)
    server.routes = {folder: [503]}
    assert "the copy of" in latentsig.fetch("wikipathways", **server.options).cautions[0]
    with pytest.raises(InputError, match="status 503"):
        latentsig.fetch("wikipathways", refresh=True, **server.options)


def test_an_old_download_is_renewed(server, tmp_path):
    server.routes[HGNC] = [b"old\n", b"new\n"]
    today = latentsig.fetch("hgnc", **server.options).files["hgnc.tsv"].date
    record = next((tmp_path / "cache").rglob("record.json"))
    record.write_text(record.read_text().replace(today, "2020-01-01"))
    latentsig.fetch("hgnc", **server.options)
    assert (tmp_path / "out" / "hgnc.tsv").read_text() == "new\n"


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


def test_the_cache_records_its_source_and_is_checked_before_reuse(server, tmp_path):
    server.routes[HGNC] = [429, 503, "cut", b"id\tsymbol\n"]
    record = latentsig.fetch("hgnc", **server.options).files["hgnc.tsv"]
    assert record.sha256 == hashlib.sha256(b"id\tsymbol\n").hexdigest() and record.source.endswith(HGNC)
    assert server.waits.count(7) == 2 and len(server.asked) == 4
    latentsig.fetch("hgnc", **server.options)
    assert len(server.asked) == 4
    next((tmp_path / "cache").rglob("*.txt")).write_text("damaged")
    latentsig.fetch("hgnc", **server.options)
    assert len(server.asked) == 5 and (tmp_path / "out" / "hgnc.tsv").read_text() == "id\tsymbol\n"


@pytest.mark.parametrize(
    ("answer", "message"),
    [
        (404, "not found"),
        (429, "status 429"),
        ("cut", "was cut"),
        ("slow", "Timeout"),
        (CAPTCHA, "CAPTCHA"),
        (gzip.compress(GMT, mtime=0)[:-9], "cut short"),
    ],
)
def test_a_bad_answer_is_never_kept(answer, message, server, tmp_path, monkeypatch):
    monkeypatch.setattr(client, "TIMEOUT", 0.05 if answer == "slow" else 30)
    server.routes[urlsplit(Addresses.load(server.options["sources"]).url("gencode")).path] = [answer]
    with pytest.raises(InputError, match=message):
        latentsig.fetch("gencode", **server.options)
    assert [path.name for path in tmp_path.rglob("*") if path.is_file()] == ["sources.toml"]


def test_literature_sends_only_symbols_and_the_disease_at_a_polite_rate(server):
    def targets(_, body):
        if "search" in json.loads(body)["query"]:
            return {"data": {"search": {"hits": [{"id": "MONDO_1", "name": "asthma"}]}}}
        return {
            "data": {"disease": {"associatedTargets": {"rows": [{"target": {"id": "ENSG00000169194"}, "score": 0.7}]}}}
        }

    server.routes["/api.platform.opentargets.org/api/v4/graphql"] = [targets]
    server.routes["/eutils.ncbi.nlm.nih.gov/entrez/eutils/esearch.fcgi"] = [
        lambda path, _: {"esearchresult": {"count": "12" if "IL13" in path else "0"}}
    ]
    found = latentsig.literature(["TP53", "IL13", "patient-007"], disease='asthma"[All]', **server.options)
    table = found.literature
    assert "patient-007" in found.decisions[0]
    assert table[["symbol", "pubmed", "open_targets"]].to_numpy().tolist() == [["IL13", 12, 0.7], ["TP53", 0, 0]]
    assert parse_qs(urlsplit(server.asked[-1][0]).query)["term"] == [
        '"IL13"[Title/Abstract] AND "asthma All"[Title/Abstract:~0]'
    ]
    assert "patient" not in str(server.asked).lower() and max(server.waits) > 0


@pytest.fixture
def pubmed(server):
    """Knows a few words and one phrase, and answers as PubMed does for others."""

    def search(path, _):
        query = parse_qs(urlsplit(path).query)
        assert query["tool"] == ["latentsig"]
        exact = re.findall(r'"([^"]+)"\[Title/Abstract\]', query["term"][0])
        unknown = [f'"{phrase}"[Title/Abstract]' for phrase in exact if phrase not in ("TP53", "HLA-A")]
        count = 0 if unknown else 9 if exact else 4
        return {"esearchresult": {"count": str(count), "warninglist": {"quotedphrasesnotfound": unknown}}}

    server.routes["/api.platform.opentargets.org/api/v4/graphql"] = [lambda *_: {"data": {"search": {"hits": []}}}]
    server.routes["/eutils.ncbi.nlm.nih.gov/entrez/eutils/esearch.fcgi"] = [search]
    return server.options


def test_a_phrase_that_pubmed_has_not_indexed_is_no_zero(pubmed):
    found = latentsig.literature(["TP53", "HLA-A", "NKX2-1", "MLH1"], disease="severe neutrophilic asthma", **pubmed)
    counts = found.literature.set_index("symbol")["pubmed"]
    assert counts.dropna().to_dict() == {"TP53": 9, "HLA-A": 9, "NKX2-1": 4}
    assert "no count: MLH1" in found.cautions[-1]
    assert "TP53\t9\t" in (pubmed["out"] / "literature.tsv").read_text()


def test_a_disease_that_pubmed_does_not_know_is_refused(pubmed):
    with pytest.raises(InputError, match="spelling of --disease"):
        latentsig.literature(["TP53"], disease="astma", **pubmed)


def test_an_analysis_opens_no_socket(cohort, quick, monkeypatch, tmp_path):
    opened = []
    monkeypatch.setattr(socket.socket, "connect", lambda *address: opened.append(address))
    latentsig.discover(*cohort, outcome="status", recipe=quick, out=tmp_path / "out")
    assert not opened
