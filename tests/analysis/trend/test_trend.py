import numpy as np
import pandas as pd
import pytest

import latentsig
from benchmarks import simulate
from benchmarks.trend_calibration import SCENARIOS, shuffled_run, simulated_run
from latentsig import InputError
from latentsig.genes.bundled import gencode_genes
from latentsig.stats.monotone import LABELS

STAGES = {"stage": "stage", "levels": "normal,I,II,III"}


@pytest.mark.parametrize(
    ("column", "matrix", "options", "tolerance"),
    [
        ("plain", "logs", {}, 1e-8),
        ("age", "logs", {"covariates": "age"}, 1e-8),
        ("trend", "logs", {"variance_trend": True}, 1e-8),
        ("paired", "logs", {"group": "pair"}, 1e-8),
        ("gappy", "gappy", {}, 1e-6),
        ("voom", "counts", {}, 0.005),
    ],
)
def test_differential_matches_limma(column, matrix, options, tolerance, reference):
    found = latentsig.differential(
        reference(matrix), reference("samples"), outcome="status", levels="control,case", **options
    )
    np.testing.assert_allclose(found.differential.sort_values("gene")["t"], reference("limma")[column], atol=tolerance)


@pytest.mark.parametrize("scenario", SCENARIOS)
def test_every_label_keeps_its_false_discovery_rate(scenario):
    runs = pd.DataFrame(
        [simulated_run({"design": "small", "share": 0.5, **SCENARIOS[scenario]}, seed) for seed in range(6)]
    )
    assert (runs[list(LABELS)].mean() <= 0.05 + runs[list(LABELS)].sem()).all()


@pytest.mark.parametrize("design", simulate.DESIGNS)
def test_progressive_has_twice_the_published_filters_power(design):
    run = simulated_run({"design": design}, 0)
    assert run["progressive"] <= 0.05 < 0.5 < run["published"]
    assert run["power progressive"] >= 2 * run["power published"]


def test_shuffled_stages_rarely_pass():
    comparison, _ = simulate.staged("small", 0, share=0.1)
    real, *shuffled = (shuffled_run(comparison, seed) for seed in range(31))
    assert real[0] > 10 and real[1]
    assert sum(calls > 0 for calls, _ in shuffled) <= 4 >= sum(passed for _, passed in shuffled)


@pytest.fixture(scope="module")
def lncrnas():
    """The ten genes that follow the stage are lncRNAs, HOTAIR first; the rest code for proteins."""
    matrix, table = simulate.cohort(160)
    genes = gencode_genes().drop_duplicates("symbol")
    names = ["HOTAIR", "MALAT1", "NEAT1", "H19", "MEG3", "PVT1", "UCA1", "GAS5", "MIAT", "XIST"]
    return matrix.set_axis([*names, *genes.query("biotype == 'protein_coding'")["symbol"][:290]]), table


def test_trend_finds_annotates_and_validates(lncrnas):
    matrix, table = lncrnas
    first, second = matrix.iloc[:, :100], matrix.iloc[:200, 100:] * 2 - 5
    partners = pd.DataFrame([first.loc["H19"], first.iloc[50]], ["IGF2", "ACTB"])
    diseases = pd.DataFrame({"symbol": ["MALAT1", "HOXC11"], "disease": "Lung cancer"})
    found = latentsig.trend(
        first,
        table,
        **STAGES,
        biotype="lncRNA",
        coexpression=partners,
        disease="lung cancer",
        disease_genes=diseases,
        validate=second,
        validate_samples=table,
    )
    assert set(found.headline["gene"]) == set(found.trends["gene"]) == set(matrix.index[:10])
    assert found.held_out.passed and not found.held_out.collapsed
    targets = set(map(tuple, found.annotation.targets[["gene", "target", "origin"]].to_numpy()))
    assert {("HOTAIR", "HOXC11", "neighbour"), ("H19", "IGF2", "co-expression")} <= targets
    assert found.annotation.disease_links.set_index("gene")["link"][["MALAT1", "HOTAIR"]].tolist() == [
        "direct",
        "target",
    ]
    external = found.summary["external"]
    assert external["adapted"] and external["performance"]["spearman"] > 0.85
    assert external["performance"]["error_rate"] < external["performance"]["majority_error_rate"] / 2


def test_the_published_recipe_reproduces_eight_vaes_and_takes_a_table_of_targets(lncrnas):
    found = latentsig.trend(
        *lncrnas,
        **STAGES,
        recipe="published",
        targets=pd.DataFrame({"lncrna": lncrnas[0].index[:10], "target": "TP53"}),
    )
    assert len(found.reproduction.latents.groupby(["direction", "level"])) == 8
    assert set(found.headline["gene"]) == set(found.trends.query("published_call != ''")["gene"])
    assert found.annotation.targets[["target", "origin"]].drop_duplicates().to_numpy().tolist() == [["TP53", "table"]]


def test_a_confounded_batch_is_named_and_adjusted_for():
    matrix, table = simulate.cohort(200, effect=0)
    table["batch"] = np.where(table["score"] + np.random.default_rng(0).normal(0, 0.6, 200) > 0, "late", "early")
    matrix.iloc[:50] += 3 * (table["batch"] == "late").to_numpy(np.float32)
    assert latentsig.trend(matrix, table, **STAGES, ignore="batch", quiet=True).counts["progressive"] > 30
    for batch in (None, "batch"):
        adjusted = latentsig.trend(matrix, table, **STAGES, batch=batch, quiet=True)
        assert (adjusted.page.headline, adjusted.adjusted_for) == ("Nothing progresses with stage", ("batch",))
        assert any('"batch" predicts "stage"' in text for text in adjusted.cautions) == (batch is None)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"levels": "normal,I"}, "three levels or more"),
        ({"levels": "normal,I,I"}, "named twice"),
        ({"levels": "normal,I,IV"}, 'no level "IV"'),
        ({"stage": "type", "levels": None}, "not evident"),
        ({"biotype": "miRNA"}, 'No gene has the biotype "miRNA"'),
    ],
)
def test_bad_levels(options, message, cohort):
    with pytest.raises(InputError, match=message):
        latentsig.trend(*cohort, **(STAGES | options))
