import shlex

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import latentsig
from benchmarks import simulate


@pytest.mark.parametrize(("model", "latent"), [("dae", 6), ("vae", 3)])
def test_embed_learns_units_that_follow_the_main_factor(model, latent):
    found = latentsig.embed(*simulate.cohort(120, 100, effect=3), model=model, latent=latent, traits="score,status")
    assert found.units.shape == (120, latent) and found.weights.shape == (100, 1 + latent)
    assert found.associations.query("trait == 'score'")["statistic"].abs().max() > 0.6
    assert (found.losses.iloc[-1] < found.losses.iloc[0]).all() and not found.collapsed
    assert 0.5 * found.explained["components"] < found.explained["units"] <= found.explained["components"] + 1e-4
    assert list(found.agreement["trait"]) == ["status"] and found.unit_summary["stability"].between(0, 1).all()


def test_posterior_collapse_is_reported():
    noise = (
        pd.DataFrame(np.random.default_rng(0).normal(size=(8, 400)))
        .add_prefix("S")
        .rename_axis("gene")
        .rename("g{}".format)
    )
    found = latentsig.embed(noise, model="vae", quiet=True)
    assert found.collapsed and "collapsed" in found.cautions[0]


def test_tuning_trains_the_best_point_of_the_grid(cohort):
    grid = {
        "tuning.splits": 2,
        "tuning.units": [1, 8],
        "tuning.epochs": [2, 40],
        "tuning.rates": [0.01],
        "tuning.corruptions": [0.3],
    }
    found = latentsig.embed(cohort[0], tune=True, recipe=latentsig.load_recipe().changed(grid))
    best = found.tuning.sort_values("held_out_loss").iloc[0]
    assert len(found.tuning) == 4
    assert (best["units"], best["epochs"]) == (8, 40) == (found.units.shape[1], len(found.losses))


def test_a_streamed_matrix_gives_units_as_good(monkeypatch):
    matrix = simulate.cohort(200, 100, effect=3)[0]
    whole = latentsig.embed(matrix, latent=4)
    for name in ("io.matrix.assembly.STREAMED_FROM_CELLS", "analysis.embed.training._MOST_CELLS_IN_MEMORY"):
        monkeypatch.setattr(f"latentsig.{name}", 1)
    monkeypatch.setattr("latentsig.preprocess.normalise.MOST_FITTED", 100)
    assert latentsig.embed(matrix, latent=4).explained["units"] == pytest.approx(whole.explained["units"], abs=0.05)


def test_associate_picks_the_test_for_each_trait_and_drops_still_units(cohort):
    table = cohort[1]
    units = pd.DataFrame(
        {"up": table["score"], "down": -table["score"] + table["age"] / 50, "still": 1e-4 * table["age"]}
    ).set_axis(table["sample"])
    units.iloc[0, 1] = np.nan
    found = latentsig.associate(units, table, traits=["stage", "type", "age"])
    rows = found.associations.set_index(["unit", "trait"])
    assert (found.beyond("stage", 1), found.beyond("stage", -1), list(found.units)) == (
        ["up"],
        ["down"],
        ["up", "down"],
    )
    assert rows.loc["down", "age"]["statistic"] == pytest.approx(
        stats.spearmanr(units["down"][1:], table["age"][1:])[0]
    )
    assert rows.loc["up", "type"]["test"] == "kruskal"


def test_inspect_finds_outliers_and_copies_and_suggests_commands(files, tmp_path, cohort):
    matrix = cohort[0].assign(S00001=cohort[0]["S00000"] + 0.01, S00002=cohort[0]["S00002"].to_numpy()[::-1] * 2)
    matrix.to_csv(tmp_path / "my matrix.csv")
    found = latentsig.inspect(tmp_path / "my matrix.csv", files / "samples.csv")
    assert (list(found.outliers["sample"]), found.near_duplicates.to_numpy().tolist()) == (
        ["S00002"],
        [["S00000", "S00001"]],
    )
    assert found.columns.set_index("column")["kind"][["status", "stage", "age"]].tolist() == [
        "binary",
        "ordered",
        "continuous",
    ]
    discover, trend = map(shlex.split, found.commands)
    assert discover[1:3] == ["discover", str(tmp_path / "my matrix.csv")]
    assert trend[-6:-2] == ["--stage", "stage", "--levels", "normal,I,II,III"]
