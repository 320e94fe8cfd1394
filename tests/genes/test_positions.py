import numpy as np

from latentsig.genes.bundled import gencode_genes
from latentsig.genes.positions import coding_neighbours, describe


def test_hotair_lies_among_the_hoxc_genes():
    place = describe(np.array(["HOTAIR"]), np.array([""]), gencode_genes())
    assert place["biotype"][0] == "lncRNA"
    assert {"HOXC11", "HOXC12"} <= {symbol for _, symbol, _ in coding_neighbours(place, gencode_genes(), 20_000)}
