"""The evidence as `discover` and `predict` give it."""

import numpy as np
import pandas as pd
import pytest
from scipy.stats import ttest_ind
from statsmodels.duration.hazard_regression import PHReg

import latentsig
from benchmarks import simulate
from latentsig import InputError
from latentsig.analysis.discover.fit import inner_scores

MATRIX, TABLE = simulate.cohort(420)
FIRST, SECOND = MATRIX.iloc[:, :120], MATRIX.iloc[:, 120:]
SURVIVAL = {"outcome": "days", "event": "died", "quiet": True}


@pytest.fixture(scope="module")
def found(quick):
    return latentsig.discover(FIRST, TABLE, **SURVIVAL, recipe=quick, covariates="age", horizon=500)


def assert_is_cox_of(table, scores):
    data = TABLE.set_index("sample").join(scores.rename("ours"), how="inner")
    theirs = PHReg(
        data["days"], data.assign(z=data["ours"] / data["ours"].std())[["z", "age"]], data["died"], ties="efron"
    )
    assert list(table["term"]) == ["score", "age"]
    assert list(table["hazard_ratio"]) == pytest.approx(np.exp(theirs.fit().params), rel=1e-4)


def test_the_cox_table_is_of_the_out_of_fold_scores(found):
    assert_is_cox_of(found.tables["cox"], found.predictions.groupby("sample")["score"].mean())
    groups = found.tables["risk_groups"]
    assert groups["observed"].is_monotonic_increasing and groups["patients"].between(28, 52).all()
    assert np.abs(groups["observed"] - groups["predicted"]).max() < 0.2
    assert "By 500 days" in found.page.answer
    top = found.signature.iloc[0]
    assert top["q"] < 1e-4 and (top["low"] > 1 if "worse" in top["in_words"] else top["high"] < 1)


def test_a_folds_cut_offs_come_from_its_training_samples_alone(quick, monkeypatch):
    seen = []

    def recorded(training, *others):
        seen.append(len(training.groups))
        return inner_scores(training, *others)

    monkeypatch.setattr("latentsig.analysis.discover.folds.inner_scores", recorded)
    options = SURVIVAL | {"recipe": quick, "repeats": 1, "permutations": 0, "random_panels": 0, "horizon": 500}
    before = latentsig.discover(FIRST, TABLE, **options)
    assert seen == [90] * 4
    held = before.predictions.query("fold == 1")["sample"]
    changed = TABLE.assign(days=TABLE["days"].mask(TABLE["sample"].isin(held), 3000 - TABLE["days"].clip(upper=2900)))
    after = latentsig.discover(FIRST, changed, **options)
    first, second = (
        run.tables["patients"].set_index("sample").loc[held, ["risk", "risk_group"]] for run in (before, after)
    )
    pd.testing.assert_frame_equal(first, second)


@pytest.mark.parametrize("score", ["model", "formula"])
def test_a_new_cohort_gets_frozen_groups_and_calibrated_risks(found, score, tmp_path):
    found.save(tmp_path / "found")
    new = latentsig.predict(
        tmp_path / "found", SECOND, TABLE, **SURVIVAL, covariates="age", score=score, random_panels=0
    )
    assert_is_cox_of(new.tables["cox"], new.scores.set_index("sample")["score"])
    groups = new.tables["risk_groups"].set_index("risk_group")
    assert dict(groups["patients"]) == dict(new.scores["risk_group"].value_counts())
    assert np.abs(groups["observed"] - groups["predicted"]).max() < 0.12
    alone = latentsig.predict(found.model, SECOND.iloc[:, 0], score=score)
    assert alone.scores["risk"][0] == pytest.approx(new.scores["risk"][0])
    assert f"by 500 days is {alone.scores['risk'][0]:.0%}" in alone.page.answer
    assert (
        latentsig.predict(found.model, SECOND.iloc[:, 0], score=score, horizon=100).scores["risk"][0]
        < alone.scores["risk"][0]
    )


def test_times_in_another_unit_do_not_pass_for_bad_calibration(found):
    months = TABLE.assign(days=TABLE["days"] / 30.4)
    new = latentsig.predict(found.model, SECOND, months, **SURVIVAL, random_panels=0)
    assert "risk_calibration" not in new.tables and any("units seem to differ" in text for text in new.cautions)


def test_each_gene_has_its_effect_in_words(discovered, cohort):
    matrix, table = cohort
    cases = (table["status"] == "case").to_numpy()
    for row in discovered.signature.head(6).itertuples():
        values = matrix.loc[row.gene].to_numpy()
        test = ttest_ind(values[cases], values[~cases])
        assert row.effect == pytest.approx(values[cases].mean() - values[~cases].mean(), abs=0.02)
        assert [row.low, row.high] == pytest.approx(test.confidence_interval(), abs=0.12)
        assert row.in_words == ("higher in case" if test.statistic > 0 else "lower in case") and row.q < 1e-4
    assert (
        f"It finds {100 * discovered.diagnostics.decision.sensitivity:.0f} of 100 case samples"
        in discovered.page.answer
    )


def test_ratios_are_pooled_over_cohorts(family):
    weights = pd.DataFrame({"gene": ["gene00000", "gene00001"], "weight": [1, -1]})
    options = {"outcome": "days", "event": "died", "covariates": "age", "random_panels": 0, "quiet": True}
    each = [latentsig.predict(weights, *own, **options).tables["cox"]["hazard_ratio"][0] for own in family.values()]
    pooled = latentsig.predict(weights, cohorts=family, **options).tables["cox"]
    assert min(each) < pooled["hazard_ratio"][0] < max(each) and list(pooled["cohorts"]) == [4, 4]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"outcome": "status", "horizon": 5}, "is for survival"),
        ({"outcome": "status", "prevalence": 5}, "For 5%, give 0.05"),
        (SURVIVAL | {"prevalence": 0.1}, "is for two classes"),
        (SURVIVAL | {"horizon": 1e9}, "no patient is followed beyond"),
    ],
)
def test_options_that_do_not_suit_the_outcome(options, message):
    with pytest.raises(InputError, match=message):
        latentsig.discover(FIRST, TABLE, **options)
