"""What is published about genes in a disease. Only gene symbols and the disease's name are sent."""

import re
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from latentsig.core.errors import InputError
from latentsig.genes.identifiers import ensembl_ids
from latentsig.sources.addresses import Addresses
from latentsig.sources.client import Client

MOST_GENES = 500
_DISEASE = """query ($name: String!) {
  search(queryString: $name, entityNames: ["disease"], page: {index: 0, size: 1}) { hits { id name } }
}"""
_LINKS = """query ($disease: String!, $genes: [String!], $size: Int!) {
  disease(efoId: $disease) {
    associatedTargets(Bs: $genes, enableIndirect: true, page: {index: 0, size: $size}) { rows { target { id } score } }
  }
}"""


def _words(text: str) -> list[str]:
    return re.findall(r"[^\W_]+", text.casefold())


def _phrase(text: str, adjacent: bool) -> str:
    """Quoted, with nothing left that PubMed would read as syntax. An exact phrase is found only if PubMed's phrase
    index has it. A search for adjacent words, in any order, needs no index, but does need two words."""
    field = "Title/Abstract:~0" if adjacent and len(_words(text)) > 1 else "Title/Abstract"
    cleaned = " ".join(re.sub(r'["\[\]*]', " ", text).split())
    return f'"{cleaned}"[{field}]'


def _count_and_unknown(answer: Any) -> tuple[int, list[str]]:
    result = answer["esearchresult"]
    quoted = result.get("warninglist", {}).get("quotedphrasesnotfound", [])
    unquoted = result.get("errorlist", {}).get("phrasesnotfound", [])
    return int(result["count"]), [phrase.partition("[")[0] for phrase in (*quoted, *unquoted)]


def _pubmed_count(client: Client, url: str, symbol: str, disease: str) -> float:
    """NaN where PubMed could not search for the symbol: its count is then not that of the question."""
    params = {"db": "pubmed", "retmode": "json", "retmax": 0, "tool": "latentsig"}
    if client.key:
        params["api_key"] = client.key
    # The exact symbol comes first, since in any order HLA-A is also "a HLA".
    for gene in dict.fromkeys([_phrase(symbol, adjacent=False), _phrase(symbol, adjacent=True)]):
        term = f"{gene} AND {_phrase(disease, adjacent=True)}"
        count, unknown = client.json(url, _count_and_unknown, params=params | {"term": term})
        if _words(disease) in map(_words, unknown):
            raise InputError(f'PubMed has no title or abstract with "{disease}". Check the spelling of --disease.')
        if not unknown:
            return count
    return np.nan


def _diseases(answer: Any) -> list[tuple[str, str]]:
    """The id and the name of each hit."""
    return [(hit["id"], hit["name"]) for hit in answer["data"]["search"]["hits"]]


def _scores(answer: Any) -> dict[str, float]:
    rows = answer["data"]["disease"]["associatedTargets"]["rows"]
    return {row["target"]["id"]: float(row["score"]) for row in rows}


def look_up(symbols: Sequence[str], disease: str, addresses: Addresses) -> tuple[pd.DataFrame, str]:
    """Each symbol's papers and association score, and the disease as Open Targets names it, if it knows it."""
    if len(symbols) > MOST_GENES:
        raise InputError(f"{len(symbols):,} genes exceed the limit of {MOST_GENES} per search. Give the top ones.")
    client = Client()
    targets = addresses.url("open_targets")
    ids = ensembl_ids(symbols)
    hits = client.json(targets, _diseases, json={"query": _DISEASE, "variables": {"name": disease}})
    disease_id, disease_name = hits[0] if hits else ("", "")
    known = sorted(set(ids) - {""})
    scores = {}
    if hits and known:
        variables = {"disease": disease_id, "genes": known, "size": len(known)}
        scores = client.json(targets, _scores, json={"query": _LINKS, "variables": variables})
    counts = [_pubmed_count(client, addresses.url("pubmed"), symbol, disease) for symbol in symbols]
    associations = [scores.get(id_, 0.0) if id_ and hits else np.nan for id_ in ids]
    links = [f"https://platform.opentargets.org/evidence/{id_}/{disease_id}" if id_ in scores else "" for id_ in ids]
    table = pd.DataFrame({"symbol": symbols, "pubmed": counts, "open_targets": associations, "link": links})
    return table.sort_values("pubmed", ascending=False, kind="stable", ignore_index=True), disease_name
