from itertools import combinations
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import latentsig
from latentsig import InputError
from latentsig.genes.bundled import gencode_genes, ncbi_genes

GENES = [f"gene{i:04}" for i in range(1000)]
RANKING = pd.Series(np.linspace(3, -3, 1000), GENES)
SETS = {"top": GENES[:60:2], "top again": GENES[:64:2], "bottom": GENES[-40:], "spread": GENES[::25]}
REPAIR = ["MLH1", "MSH2", "MSH3", "MSH6", "PMS2", "EXO1"]


def test_many_rankings_with_redundant_sets_grouped_and_fdr_within_each_collection():
    table = latentsig.enrich(
        pd.DataFrame({"a": RANKING, "b": -RANKING}), sets=[SETS, {"alone": GENES[5::25]}]
    ).enrichment
    rows = table.set_index(["ranking", "set"])
    assert rows.loc["a", "top"]["nes"] > 2 > -2 > rows.loc["b", "top"]["nes"]
    assert rows.loc["a", "top"]["group"] == rows.loc["a", "top again"]["group"] != rows.loc["a", "bottom"]["group"]
    assert rows.loc["a", "alone"]["q"] == rows.loc["a", "alone"]["p"] > 0.5
    assert rows.loc["a", "bottom"]["leading_edge"].split(",") == GENES[:-41:-1]


def test_a_repeated_gene_gets_its_mean():
    repeated = pd.concat([RANKING + 1, RANKING - 1])
    once, twice = (latentsig.enrich(ranking, sets=SETS).enrichment for ranking in (RANKING, repeated))
    np.testing.assert_allclose(once["es"], twice["es"])


def test_over_representation_uses_the_measured_genes():
    table = latentsig.enrich(GENES[:20], sets=SETS, background=GENES[:500]).enrichment.set_index("set")
    assert table.loc["top", "p"] == pytest.approx(stats.hypergeom.sf(9, 500, 30, 20))
    assert table.loc["spread", "size"] == 20 and "bottom" not in table.index


def test_the_bundled_ontology_works_from_symbols_ensembl_and_entrez():
    ensembl, entrez = (
        gencode_genes().query("symbol in @REPAIR").index,
        ncbi_genes().query("symbol in @REPAIR")["entrez"],
    )
    tables = [latentsig.enrich(list(ids), quiet=True).enrichment for ids in (REPAIR, ensembl, entrez)]
    assert "mismatch" in tables[0]["set"][0] and tables[0]["collection"].nunique() == 3
    assert tables[0].equals(tables[1]) and tables[0].equals(tables[2])
    with pytest.raises(InputError, match="--annotation"):
        latentsig.enrich(["1007_s_at", "1053_at"])


def test_a_clique_is_interconnected_and_more_central(tmp_path):
    edges = pd.DataFrame(
        [*np.random.default_rng(0).choice(GENES, (3000, 2)), *combinations(GENES[:10], 2)], columns=["gene1", "gene2"]
    )
    found = latentsig.network([*GENES[:10], "absent"], edges=edges, compare=GENES[500:520], out=tmp_path / "out")
    assert (found.interconnection["genes"].edges, found.absent) == (45, ("absent",))
    assert found.interconnection["genes"].p < 0.01 < found.interconnection["compared genes"].p
    assert found.comparison.set_index("measure").loc["degree", "p"] < 0.001
    graph = ElementTree.parse(tmp_path / "out" / "network.graphml")
    assert (len(graph.findall(".//{*}node")), len(graph.findall(".//{*}edge"))) == (len(found.nodes), len(found.edges))
