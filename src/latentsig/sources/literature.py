"""What is published about genes in a disease. Only gene symbols and the disease's name are sent."""

import re
from collections.abc import Sequence

import numpy as np
import pandas as pd

from latentsig.core.errors import InputError
from latentsig.core.results.biology import Literature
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


def _phrase(text: str) -> str:
    """Quoted, with nothing left that PubMed would read as syntax."""
    return '"' + " ".join(re.sub(r'["\[\]*]', " ", text).split()) + '"[Title/Abstract]'


def _pubmed_count(client: Client, url: str, term: str) -> int:
    params = {"db": "pubmed", "term": term, "retmode": "json", "retmax": 0} | (
        {"api_key": client.key} if client.key else {}
    )
    return client.json(url, lambda answer: int(answer["esearchresult"]["count"]), params=params)


def look_up(symbols: Sequence[str], disease: str, addresses: Addresses) -> Literature:
    if len(symbols) > MOST_GENES:
        raise InputError(f"{len(symbols):,} genes are past the limit of {MOST_GENES} a look-up. Give the top ones.")
    client, targets, ids = Client(), addresses.url("open_targets"), ensembl_ids(symbols)
    search = {"query": _DISEASE, "variables": {"name": disease}}
    hits = client.json(
        targets, lambda answer: [(hit["id"], hit["name"]) for hit in answer["data"]["search"]["hits"]], json=search
    )
    known, scores = sorted(set(ids) - {""}), {}
    if hits and known:
        links = {"query": _LINKS, "variables": {"disease": hits[0][0], "genes": known, "size": len(known)}}
        scores = client.json(
            targets,
            lambda answer: {
                row["target"]["id"]: float(row["score"])
                for row in answer["data"]["disease"]["associatedTargets"]["rows"]
            },
            json=links,
        )
    counts = [
        _pubmed_count(client, addresses.url("pubmed"), f"{_phrase(symbol)} AND {_phrase(disease)}")
        for symbol in symbols
    ]
    table = pd.DataFrame(
        {
            "symbol": symbols,
            "pubmed": counts,
            "open_targets": [scores.get(id_, 0.0) if id_ and hits else np.nan for id_ in ids],
            "link": [
                f"https://platform.opentargets.org/evidence/{id_}/{hits[0][0]}" if id_ in scores else "" for id_ in ids
            ],
        }
    )
    return Literature(
        table.sort_values("pubmed", ascending=False, kind="stable", ignore_index=True),
        disease,
        hits[0][1] if hits else "",
    )
