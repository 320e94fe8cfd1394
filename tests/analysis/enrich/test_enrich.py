import numpy as np
import pandas as pd
import pytest
from scipy import stats

import latentsig
from latentsig import InputError
from latentsig.analysis.enrich.run import enrich_rankings
from latentsig.core.parallel import Runner
from latentsig.genes.bundled import gencode_genes, ncbi_table
from latentsig.io.knowledge.gene_sets import read_collections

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


NOISE = np.random.default_rng(0).uniform(0.01, 1, 1000)


@pytest.mark.parametrize(
    "columns",
    [
        {"logFC": RANKING, "logCPM": NOISE * 9 - 2, "F": RANKING**2, "PValue": NOISE},
        {"baseMean": NOISE * 99, "log2FoldChange": RANKING, "lfcSE": NOISE, "padj": NOISE},
        {"log2FoldChange": RANKING, "stat": RANKING**2, "pvalue": NOISE},
        {"logFC": -RANKING, "t": RANKING, "B": NOISE - 0.5},
        {"level": NOISE * 99, "effect": RANKING, "significance": NOISE},
    ],
)
def test_a_table_of_tests_is_one_ranking(columns):
    found = latentsig.enrich(pd.DataFrame(columns), sets=SETS)
    assert found.enrichment.equals(latentsig.enrich(RANKING, sets=SETS).enrichment)
    assert "ranked by column" in found.decisions[0]


def test_rank_by_decides_between_columns():
    table = pd.DataFrame({"logFC early": -RANKING, "logFC late": RANKING, "PValue": NOISE})
    with pytest.raises(InputError, match=r"logFC early, logFC late.*--rank-by"):
        latentsig.enrich(table, sets=SETS)
    assert latentsig.enrich(table, sets=SETS, rank_by="logFC late").enrichment.set_index("set").loc["top", "nes"] > 2


@pytest.mark.parametrize(
    ("query", "options", "message"),
    [
        (RANKING, {"background": GENES}, "Leave out --background"),
        (GENES[:20], {"rank_by": "t"}, "Leave out --rank-by"),
        (RANKING.rename("score"), {"rank_by": "scor"}, 'Did you mean "score"'),
    ],
)
def test_an_option_that_does_not_apply_is_refused(query, options, message):
    with pytest.raises(InputError, match=message):
        latentsig.enrich(query, sets=SETS, **options)


def test_a_collection_that_is_not_tested_is_named():
    found = latentsig.enrich(RANKING, sets=[SETS, {"tiny": GENES[:2]}], quiet=True)
    assert any("No set of sets (2)" in caution for caution in found.cautions)


def test_units_come_strongest_first_and_a_set_counts_once(tmp_path, quick, journal):
    weights = pd.DataFrame({"unit_1": NOISE - 0.5, "unit_2": RANKING + NOISE, "unit_3": -RANKING})
    found = latentsig.enrich(weights, sets=SETS, out=tmp_path / "out")
    of_units = enrich_rankings(weights, read_collections(SETS, journal), quick, Runner(1))
    for table in (found.enrichment, of_units.enrichment, pd.read_csv(tmp_path / "out" / "enrichment.tsv", sep="\t")):
        assert table["p"].is_monotonic_increasing and table["ranking"][0] == "unit_3"
    assert found.running_sums[0].ranking == "unit_3"
    assert found.page.headline == "3 gene sets enriched in 2 of 3 rankings"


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
        ncbi_table().to_pandas().query("symbol in @REPAIR")["entrez"],
    )
    tables = [latentsig.enrich(list(ids), quiet=True).enrichment for ids in (REPAIR, ensembl, entrez)]
    assert "mismatch" in tables[0]["set"][0] and tables[0]["collection"].nunique() == 3
    assert tables[0].equals(tables[1]) and tables[0].equals(tables[2])
    with pytest.raises(InputError, match="--annotation"):
        latentsig.enrich(["1007_s_at", "1053_at"])
