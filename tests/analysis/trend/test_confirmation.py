"""Progressive genes in other patients: replication, pooled cohorts, the formula, and what the page says of them."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy.stats import linregress, spearmanr

import latentsig
from benchmarks import simulate
from latentsig import InputError
from latentsig.report.trend_text import verdict

LEVELS = ["normal", "I", "II", "III"]
STAGES = {"stage": "stage", "levels": LEVELS, "quiet": True}


def codes_of(table):
    return table["stage"].map(LEVELS.index).to_numpy()


@pytest.fixture(scope="module")
def two():
    """In the second cohort, gene 0 only steps from normal to disease, gene 1 runs the other way and gene 2 is gone."""
    first, (matrix, table) = simulate.family(2, 120, effect=1.5).values()
    logs = np.log2(matrix)
    logs.iloc[0] = logs.iloc[50] + 3 * (table["stage"] != "normal").to_numpy()
    logs.iloc[1] = 20 - logs.iloc[1]
    return first, (logs.drop("gene00002"), table)


@pytest.fixture(scope="module")
def found(two):
    return latentsig.trend(*two[0], **STAGES, validate=two[1][0], validate_samples=two[1][1])


def test_each_gene_is_tested_among_the_second_cohorts_disease_stages(found, two):
    logs, table = two[1]
    rows = found.replication.set_index("gene")
    assert set(rows.index[rows["replicated"]]) == {f"gene{i:05}" for i in range(3, 10)}
    assert "gene00002" not in rows.index and rows.loc["gene00001", "p"] > 0.99
    diseased = codes_of(table) > 0
    line = linregress(codes_of(table)[diseased], logs.loc["gene00004"].to_numpy()[diseased])
    assert rows.loc["gene00004", "slope"] == pytest.approx(line.slope, abs=1e-4)
    assert found.summary["replication"] == {"tested": len(rows), "replicated": 7, "share": pytest.approx(7 / len(rows))}
    assert f"7 of the {len(rows)} genes" in found.page.answer


def test_training_patients_replicate_nothing(two):
    again = latentsig.trend(*two[0], **STAGES, validate=two[0][0], validate_samples=two[0][1])
    assert again.replication is None and any("could not be tested" in text for text in again.cautions)


def test_the_formula_calls_one_patient_from_its_own_genes_in_another_unit(found, two, tmp_path):
    matrix, table = simulate.family(3, 120, effect=1.5)["lab02"]
    found.save(tmp_path / "trend")
    formula = pd.read_csv(tmp_path / "trend" / "formula.tsv", sep="\t", index_col="gene")["weight"]
    sums = formula @ matrix.loc[formula.index]
    by_hand = np.array(LEVELS)[np.searchsorted(found.summary["formula"]["cuts"], sums)]
    panel = 7 * 2 ** matrix.loc[formula.index]
    scores = latentsig.predict(tmp_path / "trend", panel, quiet=True).scores
    assert list(scores["predicted"]) == list(by_hand) and scores["formula"].to_numpy() == pytest.approx(sums, abs=1e-3)
    assert spearmanr(sums, codes_of(table))[0] > 0.85 and (by_hand == table["stage"]).mean() > 0.5
    assert latentsig.predict(found.model, panel.iloc[:, 3], quiet=True).scores["predicted"][0] == by_hand[3]


def test_the_formula_follows_progression_and_not_the_step_to_disease():
    matrix, table = simulate.cohort(160, effect=1.2)
    matrix.iloc[10:60] += 4 * np.outer(np.tile([1, -1], 25), table["stage"] != "normal").astype(np.float32)
    weights = latentsig.trend(matrix, table, **STAGES).formula.table.set_index("gene")["weight"].abs()
    assert weights[weights.index < "gene00010"].sum() > 0.75 * weights.sum()


def test_the_headline_follows_the_validation(found):
    assert "5 rise (led by" in found.page.answer and "5 fall (led by" in found.page.answer
    assert verdict(found)[::2] == (f"{len(found.headline)} genes progress with stage", "good")
    failed = replace(found, held_out=replace(found.held_out, passed=False), external=None)
    assert verdict(failed)[0].endswith("but held-out patients do not confirm their score")
    blind = replace(found, counts=found.counts | {"progressive": 0}, trends=found.trends.assign(label="none"))
    assert verdict(blind)[0] == "A score of many genes follows stage, but no single gene is shown to"


def test_a_classifier_that_only_guesses_is_a_caution(found):
    assert not any("guessing" in text for text in found.cautions)
    matrix, table = simulate.cohort(120, effect=0)
    table.loc[::2, "stage"] = "II"
    assert any("no better than guessing" in text for text in latentsig.trend(matrix, table, **STAGES).cautions)


@pytest.fixture(scope="module")
def family():
    """Each cohort is too small alone. One lacks the baseline, and one the last stage."""
    cohorts = simulate.family(5, 40, effect=0.9)
    for name, stage in (("lab00", "normal"), ("lab01", "III")):
        matrix, table = cohorts[name]
        table = table[table["stage"] != stage]
        cohorts[name] = matrix[table["sample"]], table
    return cohorts


def test_slopes_are_pooled_over_cohorts_that_lack_stages(family, tmp_path):
    pooled = latentsig.trend(cohorts=family, **STAGES, forest="gene00003", out=tmp_path / "out")
    true = {f"gene{i:05}" for i in range(10)}
    assert len(set(pooled.headline["gene"]) & true) >= 7 and len(set(pooled.headline["gene"]) - true) <= 1
    assert len(latentsig.trend(*family["lab02"], **STAGES).headline) < 6
    assert pooled.validated and list(pooled.tables["by_cohort"]["samples"]) == [30, 20, 30, 30, 30]

    matrix, table = family["lab00"]
    slope = linregress(codes_of(table), matrix.loc["gene00000"]).slope
    within = np.sqrt(matrix.loc["gene00000"].groupby(table["stage"].to_numpy()).var().mean())
    effects = pooled.tables["cohort_effects"].set_index("gene")
    assert effects.loc["gene00000", "effect_lab00"] == pytest.approx(slope / within, rel=0.2)
    # A stage is a quartile of a normal score, and those lie about 0.8 apart.
    rising = pooled.trends.set_index("gene").loc[sorted(true)[::2]]
    assert rising["slope"].mean() == pytest.approx(0.9 * 0.8, abs=0.1)
    assert rising["net_lfc"].mean() == pytest.approx(0.9 * 2.5, abs=0.3)
    other = simulate.family(6, 40, effect=0.9)["lab05"]
    scores = latentsig.predict(tmp_path / "out", *other, outcome="stage", random_panels=0)
    assert scores.scored_by == "formula" and scores.validation.performance.value > 0.6


def test_cohorts_that_differ_in_level_and_stage_mix_show_no_trend():
    cohorts = simulate.family(4, 80, effect=0)
    for number, (name, (matrix, table)) in enumerate(cohorts.items()):
        rare = table.index[table["stage"] == ("I" if number % 2 else "III")][3:]
        table = table.drop(rare)
        cohorts[name] = matrix[table["sample"]], table
    pooled = latentsig.trend(cohorts=cohorts, **STAGES)
    assert pooled.page.headline == "Nothing progresses with stage"


def test_a_cohort_with_one_disease_stage_is_named(family):
    matrix, table = family["lab03"]
    short = table[table["stage"].isin(["normal", "I"])]
    with pytest.raises(InputError, match=r'"lab03".*two stages after normal'):
        latentsig.trend(cohorts=family | {"lab03": (matrix, short)}, **STAGES)
