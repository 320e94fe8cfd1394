import json
import re
from urllib.parse import parse_qs, urlsplit

import pytest

import latentsig
from latentsig import InputError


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
        count = 9 if exact else 4
        if unknown:
            count = 0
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
