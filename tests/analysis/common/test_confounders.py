"""Every column that follows the outcome is tested."""

import numpy as np
import pytest

import latentsig
from benchmarks import simulate
from latentsig.analysis.common.confounders import OutOfFoldScores, check_confounding, suspects_among
from latentsig.core.cohort import Trait
from latentsig.io.samples.roles import role_of
from latentsig.stats.basics import basis_of
from latentsig.stats.conditional import conditional_covariance, dependence, smooth_terms

TWO = {"outcome": "status", "levels": "control,case", "quiet": True}


def aligned(effect=0.0):
    """A cohort, and a flag that agrees with its outcome in 90% of samples and moves 15 genes."""
    matrix, table = simulate.cohort(80, effect=effect)
    flag = ((table["status"] == "case") ^ (np.arange(80) % 10 == 0)).to_numpy()
    matrix.iloc[20:35] += 3 * flag.astype(np.float32)
    return matrix, table[["sample", "status"]], flag


@pytest.mark.parametrize(
    ("name", "levels"),
    [
        ("seq_date", ["2020-01-05", "2021-03-09"]),
        ("cohort", ["north", "south"]),
        ("q", ["HiSeq", "NovaSeq"]),
        ("w", ["A", "B"]),
        ("site", [1, 2]),
    ],
)
def test_a_technical_column_decides_beside_an_unrelated_batch(name, levels, quick):
    matrix, table, flag = aligned()
    table = table.assign(**{name: np.array(levels)[flag.astype(int)]}, ward=np.arange(80) % 3)
    found = latentsig.discover(matrix, table, **TWO, recipe=quick, batch="ward")
    assert (found.verdict, found.summary["within_batch"]["column"]) == ("confounded", name)
    assert found.tables["confounders"].set_index("column")["explained"][name] > 0.9


def test_a_clinical_column_is_a_caution_until_it_is_named_and_a_technical_one_can_be_ignored(quick):
    matrix, table, flag = aligned()
    table = table.assign(sex=np.where(flag, "F", "M"), plate=np.where(flag, "x", "y"))
    unasked = latentsig.discover(matrix, table, **TWO, recipe=quick, ignore="plate")
    assert unasked.verdict == "signature" and 'Within the levels of "sex"' in unasked.cautions[0]
    assert (
        latentsig.discover(matrix, table, **TWO, recipe=quick, ignore="plate", covariates="sex").verdict == "confounded"
    )


def test_genes_that_track_a_numeric_covariate_are_confounded(quick):
    matrix, table = simulate.cohort(80)
    age = (60 + 10 * table["score"]).round(1)
    noisy = table["score"] + np.random.default_rng(0).normal(0, 0.6, 80)
    table = table[["sample"]].assign(age=age, status=np.where(noisy > 0, "case", "control"))
    assert latentsig.discover(matrix, table, **TWO, recipe=quick, covariates="age").verdict == "confounded"


def test_two_batches_that_each_explain_a_part_are_tested_together(quick):
    matrix, table = simulate.cohort(200, effect=0)
    random = np.random.default_rng(0)
    plate, lane = random.integers(2, size=(2, 200))
    cases = random.random(200) < 0.05 + 0.45 * (plate + lane)
    matrix.iloc[:5] += 3 * plate.astype(np.float32)
    matrix.iloc[5:10] += 3 * lane.astype(np.float32)
    table = table[["sample"]].assign(plate=plate, lane=lane, status=np.where(cases, "case", "control"))
    found = latentsig.discover(matrix, table, **TWO, recipe=quick)
    assert found.verdict == "confounded" and set(found.confounding.columns) == {"plate", "lane"}


def test_a_real_signal_survives_an_aligned_batch_and_an_alias_of_the_outcome(quick):
    matrix, table, flag = aligned()
    matrix.iloc[:10] += 4 * (table["status"] == "case").to_numpy(np.float32)
    table = table.assign(plate=np.where(flag, "A", "B"), z=table["status"].map({"case": "A", "control": "B"}))
    found = latentsig.discover(matrix, table, **TWO, recipe=quick)
    assert found.verdict == "signature" and list(found.confounding.table["column"]) == ["plate"]


def test_depth_and_missing_values_are_tested_like_a_batch(quick):
    matrix, table = simulate.cohort(60, 1000, effect=0)
    random, cases = np.random.default_rng(0), (table["status"] == "case").to_numpy()
    counts = matrix.copy()
    counts[:] = random.poisson(np.exp2(matrix - 7) * np.where(cases, 1, 0.2))
    gappy = matrix.mask(
        (matrix.sub(matrix.median(axis=1), axis=0) < 0) & (random.random(matrix.shape) < np.where(cases, 0.8, 0.04))
    )
    for values, measures in (
        (counts, {"sequencing depth or overall level", "genes detected"}),
        (gappy, {"missing share"}),
    ):
        found = latentsig.discover(values, table[["sample", "status"]], **TWO, recipe=quick)
        assert found.verdict == "confounded"
        assert measures <= set(found.confounding.table.query("explains")["column"])


def test_a_site_coded_by_numbers_is_not_a_slope():
    matrix, table = simulate.cohort(90, effect=0)
    site = np.arange(90) % 3 + 1
    cases = (site == 2) ^ (np.arange(90) % 7 == 0)
    matrix.iloc[:60] += 3 * (site == 2).astype(np.float32)
    table = table[["sample"]].assign(status=np.where(cases, "case", "control"), site=site)
    named, unasked, ignored = (
        latentsig.differential(matrix, table, **TWO, **options)
        for options in ({"covariates": "site"}, {}, {"ignore": "site"})
    )
    assert (named.summary["significant"], unasked.summary["significant"]) == (0, 0)
    assert ignored.summary["significant"] >= 55


def test_a_test_says_when_a_column_cannot_be_told_from_the_outcome_or_explains_it():
    matrix, table, flag = aligned()
    found = latentsig.differential(matrix, table.assign(run=table["status"].str[:2]), **TWO)
    assert found.page.headline == 'Confounded: "run" cannot be separated from status'
    found = latentsig.differential(matrix, table.assign(histology=np.where(flag, "serous", "mucinous")), **TWO)
    assert 'Within the levels of "histology"' in found.cautions[0]


@pytest.mark.parametrize(
    ("name", "levels", "role"),
    [
        ("libraryPrep", [], "technical"),
        ("tumor_batch", [], "technical"),
        ("Plate2", [], "technical"),
        ("when", ["3/1/2020", "12/1/2020"], "technical"),
        ("tumor_site", [], "clinical"),
        ("date_of_death", ["2020-01-03"], "clinical"),
        ("platelets", [], "unknown"),
        ("c", ["male", "female"], "clinical"),
    ],
)
def test_roles(name, levels, role):
    assert role_of(name, levels) == role


def test_dependence_is_pearsons_chi_square():
    from scipy.stats import chi2_contingency

    first, second = np.random.default_rng(0).integers(3, size=(2, 500))
    table = np.bincount(3 * first + second).reshape(3, 3)
    share, p = dependence(np.eye(3)[first], np.eye(3)[second])
    expected = chi2_contingency(table)
    assert (share * 2 * 500, p) == pytest.approx((expected.statistic, expected.pvalue), rel=0.01)


@pytest.mark.parametrize("sharpness", [1, 3, 1000])
def test_the_conditional_statistic_holds_its_level_however_sharply_the_column_decides(sharpness):
    found = []
    for seed in range(300):
        random = np.random.default_rng(seed)
        column = random.normal(size=100)
        targets = (sharpness * column + random.logistic(size=100) > 0)[:, None].astype(float)
        scores = (np.tanh(2 * column) + random.normal(0, 0.3, 100))[:, None]
        found.append(conditional_covariance(scores, targets, basis_of(smooth_terms(column, targets))).z)
    assert np.mean(np.array(found) > 1.645) <= 0.075
    assert np.std(found) == pytest.approx(1 if sharpness < 1000 else 0, abs=0.2)


def checked(column, scores, cases):
    outcome = Trait("status", "binary", cases.astype(float), ("control", "case"))
    patients = np.arange(len(cases))
    suspects = suspects_among([column], outcome, patients, named=column.role == "technical")
    return check_confounding(suspects, [OutOfFoldScores(outcome, scores[:, None])], [], patients, 0.05)


def test_a_weak_signal_is_not_blamed_on_an_unrelated_batch():
    cases = np.arange(80) % 2 == 1
    scores = 0.25 * cases + np.tile([1, 1, -1, -1], 20)
    found = checked(
        Trait("plate", "binary", (np.arange(80) >= 40).astype(float), ("a", "b"), role="technical"), scores, cases
    )
    assert found.given.p > 0.05 and not found.confounded


def test_a_consequence_of_the_outcome_is_not_taken_for_what_the_genes_mark():
    random, cases = np.random.default_rng(0), np.arange(80) % 2 == 1
    months = Trait("months", "continuous", np.where(cases, 10, 70) + random.uniform(0, 50, 80))
    found = checked(months, cases + random.normal(0, 0.8, 80), cases)
    assert found.table["explained"][0] == 1 and found.clinical == ()
    assert checked(months, -months.values + random.normal(0, 5, 80), cases).clinical == ("months",)
