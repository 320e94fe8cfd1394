from itertools import combinations
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest

import latentsig

GENES = [f"gene{i:04}" for i in range(1000)]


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


def test_hubs_are_not_interconnected_merely_by_being_hubs():
    """No other genes have their degrees, so plain matching would call every such list a module."""
    popularity = np.arange(3, 1003) ** -0.5
    for seed in range(5):
        pairs = np.random.default_rng(seed).choice(GENES, (4000, 2), p=popularity / popularity.sum())
        found = latentsig.network(GENES[:25], edges=pd.DataFrame(pairs, columns=["gene1", "gene2"]))
        hubs = found.interconnection["genes"]
        assert hubs.p > 0.05
        assert hubs.expected == pytest.approx(hubs.edges, rel=0.35)
