"""Each clinical measure beside R's: survival, riskRegression, pROC, ROCR and glm. See reference/make.R."""

from dataclasses import replace

import numpy as np
import pytest

from latentsig.analysis.common.outcomes import kind_of
from latentsig.analysis.evidence.absolute_risk import absolute_risks, fit_risk_curve, horizon_for
from latentsig.analysis.evidence.inputs import ClinicalUse, ScoredPatients
from latentsig.analysis.evidence.run import gather_evidence
from latentsig.core.cohort import Trait
from latentsig.stats.decisions import predictive_value

GRADES = ("low", "mid", "high")


@pytest.fixture(scope="module")
def clinic(reference):
    return reference("clinic")


def patients_of(clinic, survival):
    outcome = Trait("case", "binary", clinic["case"].to_numpy(float), ("no", "yes"))
    if survival:
        outcome = Trait("time", "survival", clinic["time"].to_numpy(float), event=clinic["event"].to_numpy(bool))
    covariates = (
        Trait("age", "continuous", clinic["age"].to_numpy(float)),
        Trait("grade", "ordered", clinic["grade"].map(GRADES.index).to_numpy(float), GRADES),
    )
    more = (
        {"risk_groups": clinic["group"].to_numpy()} if survival else {"probabilities": clinic["probability"].to_numpy()}
    )
    return ScoredPatients(clinic.index.to_numpy(), outcome, clinic["score"].to_numpy(), covariates, (), **more)


def test_survival(clinic, reference):
    found = gather_evidence(patients_of(clinic, True), None, ClinicalUse(horizon=10))
    theirs = reference("evidence").iloc[0]
    table = found.tables["cox"]
    assert list(table["term"]) == ["score", "age", "grade: mid", "grade: high"] and found.adjusted.left_out == 7
    ours = table[["hazard_ratio", "low", "high", "p", "proportional_p"]]
    np.testing.assert_allclose(ours, reference("adjusted").iloc[:, :5], rtol=1e-5)
    assert found.adjusted.likelihood_ratio[0] == pytest.approx(theirs["cox_chi_square"])
    assert found.adjusted.proportional_hazards_p == pytest.approx(theirs["drift"], rel=1e-5)
    assert found.survival.log_rank_p == pytest.approx(theirs["log_rank_p"], rel=1e-6)
    assert found.survival.auc_at_horizon == pytest.approx(theirs["auc"])
    groups = reference("groups")
    np.testing.assert_allclose(1 - found.survival.by_group[["observed", "high", "low"]], groups.iloc[:, :3])
    assert list(found.survival.at_risk.set_index("time").loc[10]) == list(groups["at_risk"])


def test_absolute_risk(clinic, reference):
    patients = patients_of(clinic, True)
    curve = fit_risk_curve(patients.outcome, patients.scores, 10)
    assert absolute_risks(curve, np.array([-2, 0, 2])) == pytest.approx(reference("groups")["risk"])
    assert fit_risk_curve(patients.outcome, -patients.scores, 10).slope == 0


def test_two_classes(clinic, reference):
    patients = patients_of(clinic, False)
    scores = patients.probabilities[:, None]
    decision = kind_of(patients.outcome).diagnose(patients.outcome, scores, None, np.full(len(scores), 0.6)).decision
    found = gather_evidence(patients, decision, ClinicalUse(prevalence=0.02))
    theirs = reference("evidence").iloc[0]
    ours = found.tables["odds"][["odds_ratio", "low", "high", "p"]]
    np.testing.assert_allclose(ours, reference("adjusted").iloc[:, 5:], rtol=1e-5)
    assert found.adjusted.likelihood_ratio[0] == pytest.approx(theirs["logistic_chi_square"])
    assert list(found.binary.calibration["value"]) == pytest.approx(theirs[["slope", "intercept"]], rel=1e-5)
    assert found.binary.average_precision == pytest.approx(theirs["average_precision"])
    assert found.binary.decision_curve.set_index("threshold")["net_benefit"][0.6] == pytest.approx(
        theirs["net_benefit"]
    )
    asked, own = found.predictive_values.to_dict("records")
    assert [own["ppv"], own["npv"]] == pytest.approx(theirs[["ppv", "npv"]])
    found_cases = 0.02 * theirs["sensitivity"]
    assert asked["ppv"] == pytest.approx(found_cases / (found_cases + 0.98 * (1 - theirs["specificity"])))


def test_the_interval_of_a_predictive_value_covers():
    random = np.random.default_rng(0)
    true = predictive_value(0.85, 0.1, (40, 60), 0.05)[0]
    draws = zip(random.binomial(40, 0.85, 2000) / 40, random.binomial(60, 0.1, 2000) / 60, strict=True)
    limits = np.array([predictive_value(found, flagged, (40, 60), 0.05)[1:] for found, flagged in draws])
    assert 0.93 < np.mean((limits[:, 0] <= true) & (true <= limits[:, 1])) < 0.98


@pytest.mark.parametrize("survival", [False, True])
def test_a_score_that_separates_completely_has_no_ratio(clinic, survival):
    patients = patients_of(clinic, survival)
    outcome = replace(patients.outcome, values=np.arange(200.0)) if survival else patients.outcome
    scores = -outcome.values if survival else outcome.values + clinic["probability"].to_numpy() / 2
    effect = gather_evidence(replace(patients, outcome=outcome, scores=scores), None, ClinicalUse()).adjusted
    assert np.isnan(effect.of_score).all() and effect.likelihood_ratio[1] < 1e-20


def test_participants(clinic):
    table = gather_evidence(patients_of(clinic, False), None, ClinicalUse()).participants.set_index(
        ["characteristic", "level"]
    )
    cases = clinic[clinic["case"] == 1]
    high = cases["grade"] == "high"
    assert table.loc[("grade", "high"), "yes"] == f"{high.sum()} ({high.mean():.0%})"
    assert table.loc[("age", "median (quartiles)"), "yes"].startswith(f"{cases['age'].median():g} (")
    assert list(table.loc[[("patients", ""), ("age", "missing")], "all"]) == ["200", "7"]


@pytest.mark.parametrize(("name", "longest", "horizon"), [("os_days", 3000, 1826), ("Months", 60, 36), ("t", 400, 200)])
def test_the_default_horizon_is_a_round_time(name, longest, horizon):
    assert horizon_for(Trait(name, "survival", np.linspace(1, longest, 100)), None) == horizon
