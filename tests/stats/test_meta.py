"""Effects in one cohort and their pooling, against R's metafor and survival."""

import numpy as np
import pandas as pd
import pytest

import latentsig
from latentsig.stats.effect_sizes import fit_slopes, log_hazard_ratios
from latentsig.stats.meta import deleted_residuals, random_effects
from latentsig.stats.offsets import cohort_levels, common_levels


@pytest.fixture(scope="module")
def three(reference):
    """The cohorts of reference/make.R."""
    expected = reference("metafor").set_index("gene")
    samples = reference("samples")[["sample", "status"]]
    matrix = reference("gappy").set_index("gene").loc[expected.index]
    cohorts = {}
    for k in range(3):
        own = samples.iloc[k::3]
        shifts = np.outer(expected["shift"], own["status"] == "case") * (k == 1)
        cohorts[f"c{k}"] = matrix[own["sample"]] + shifts, own
    return cohorts, expected


def test_the_meta_analysis_is_metafors(three):
    cohorts, expected = three
    recipe = latentsig.load_recipe().changed({"preprocess.level": False})
    meta = latentsig.differential(cohorts=cohorts, outcome="status", scale="log", recipe=recipe).meta.set_index("gene")
    columns = ["effect", "se", "p", "i2"]
    pd.testing.assert_frame_equal(
        meta.loc[expected.index, columns], expected[columns], rtol=1e-4, atol=1e-5, check_index_type=False
    )
    assert (meta["cohorts"] == 3).all() and (expected["i2"] > 0.5).sum() > 10 and (expected["i2"] == 0).any()


def test_intervals_and_deleted_residuals_are_metafors(three):
    cohorts, expected = three
    found = [
        fit_slopes(x.to_numpy().T, (own["status"] == "case").to_numpy(float)).standardised()
        for x, own in cohorts.values()
    ]
    effects = np.array([one.effects for one in found]).T
    variances = np.array([one.variances for one in found]).T
    for own, own_variances, row in zip(effects, variances, expected.itertuples(), strict=True):
        pooled = random_effects(own, own_variances)
        assert pooled.interval() == pytest.approx((row.low, row.high), abs=1e-6)
        assert pooled.prediction_interval()[0] == pytest.approx(row.next_low, abs=1e-6)
        assert deleted_residuals(own, own_variances)[1] == pytest.approx(row.deleted, abs=1e-6)


def test_a_cohort_without_an_estimate_is_passed_over():
    effects = np.array([[0.2, 0.2, 0.2], [0.9, np.nan, 0.9], [np.nan, np.nan, 0.5]])
    pooled = random_effects(effects, np.full((3, 3), 0.01))
    assert list(pooled.cohorts) == [2, 1, 3] and pooled.effect[:2] == pytest.approx([0.55, 0.2])
    assert pooled.error[1] == pytest.approx(0.1) and np.isnan(pooled.i2[1])
    assert random_effects(effects[:2, 0], np.full(2, 0.01)).prediction_interval() is None


def test_hazard_ratios_with_ties_and_gaps_are_coxphs(reference):
    data = reference("regression")
    x = data.filter(regex="^x").to_numpy(float).T.copy()
    x.ravel()[::13] = np.nan
    constant_and_perfect = [np.ones(len(data)), -np.arange(len(data))]
    found = log_hazard_ratios(x.T, data["time"].to_numpy(), data["event"].to_numpy() == 1)
    expected = reference("cox_by_gene").to_numpy()
    assert np.column_stack([found.effects, np.sqrt(found.variances)]) == pytest.approx(expected, abs=1e-4)
    undefined = log_hazard_ratios(np.transpose(constant_and_perfect), np.arange(len(data)), np.ones(len(data), bool))
    assert np.isnan(undefined.effects).all()


def test_a_cohorts_level_is_free_of_its_case_share():
    cases = np.array([0, 0, 0, 1, 0, 1, 1, 1.0])[:, None]
    x = 2 * cases + np.repeat([0, 5], 4)[:, None]
    assert cohort_levels(x, cases, [np.arange(4), np.arange(4, 8)]) == pytest.approx(np.array([[1], [6]]))


def test_a_genes_level_does_not_depend_on_which_cohorts_have_it():
    levels = np.add.outer([0, 10, 4], [1.0, 2, 3, 7])
    levels[1, 0] = levels[0, 3] = np.nan
    common, left_over = common_levels(levels)
    assert np.diff(common) == pytest.approx([1, 1, 4], abs=1e-3) and np.nanmax(np.abs(left_over)) < 1e-3
