"""Each printed figure is the one computed, and no option is dropped."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import latentsig
from benchmarks import simulate
from latentsig import InputError
from latentsig.analysis.discover.cross_validation import cross_validate, repeated_folds
from latentsig.analysis.discover.study import SIGNATURE, Study
from latentsig.core.cohort import Trait
from latentsig.core.parallel import Runner
from latentsig.stats import metrics
from latentsig.stats.cox import cox

TWO = {"outcome": "status", "levels": "control,case", "quiet": True}


def test_both_nulls_test_the_headline_figure(quick):
    found = latentsig.discover(*simulate.cohort(effect=0.45), **TWO, recipe=quick)
    for null, runs in ((found.permutation, 19), (found.random_panels, 30)):
        assert (null.observed, len(null.values)) == (found.performance.value, runs)
        assert null.p == ((null.values >= found.performance.value).sum() + 1) / (runs + 1)
    assert found.random_panels.share_as_good == np.mean(found.random_panels.values >= found.performance.value) > 0


def test_a_skipped_test_has_no_p_and_its_verdict_reaches_predict(cohort, quick, tmp_path):
    found = latentsig.discover(*cohort, **TWO, recipe=quick, permutations=0, out=tmp_path / "out")
    assert (found.verdict, found.summary["permutation"]["p"]) == ("untested", None)
    assert "Permutation p: not tested" in repr(found) and "--permutations 19" in repr(found)
    assert 'ended in "untested"' in latentsig.predict(tmp_path / "out", cohort[0] + 0.01, quiet=True).cautions[0]


def test_the_interval_is_nadeau_and_bengios_where_that_is_the_wider(quick):
    found = latentsig.discover(*simulate.cohort(60, effect=0), **TWO, recipe=quick, permutations=0, random_panels=0)
    by_fold = np.array(
        [
            metrics.auroc(rows["observed"].to_numpy() == 1, rows["score"].to_numpy())
            for _, rows in found.predictions.groupby(["repeat", "fold"])
        ]
    )
    half = stats.t.ppf(0.975, 7) * by_fold.std(ddof=1) * np.sqrt(1 / 8 + 1 / 3)
    assert (found.performance.low, found.performance.high) == pytest.approx(
        (by_fold.mean() - half, by_fold.mean() + half)
    )


def test_a_few_samples_told_apart_perfectly_still_have_an_interval(quick):
    matrix, table = simulate.cohort(60, effect=4)
    ends = table.sort_values("score").iloc[[*range(5), *range(55, 60)]][["sample", "status"]]
    found = latentsig.discover(matrix, ends, **TWO, recipe=quick, permutations=0, random_panels=0).performance
    assert (found.value, found.high) == (1, 1)
    # The bound lies 1.96 of its own Hanley-McNeil standard errors under the estimate, for 3.75 samples a class.
    low = found.low
    variance = low * (1 - low) * (1 + 2.75 * ((1 - low) / (2 - low) + low / (1 + low))) / 3.75**2
    assert 1 - low == pytest.approx(1.96 * variance**0.5, abs=0.002)


def test_a_correlations_interval_is_fishers():
    assert metrics.correlation_interval(0.6, 28) == pytest.approx((0.2923, 0.7951), abs=1e-3)


def test_the_hazard_ratio_comes_from_all_repeats(cohort, quick):
    found = latentsig.discover(*cohort, outcome="days", event="died", recipe=quick, permutations=0, random_panels=0)
    rows = found.predictions.groupby("sample")[["observed", "event", "score"]].mean()
    fit = cox(rows["observed"].to_numpy(), rows["event"].to_numpy(), stats.zscore(rows[["score"]].to_numpy(), ddof=1))
    (beta,), (error,) = fit.coefficients, fit.errors
    expected = np.exp([beta, beta - 1.96 * error, beta + 1.96 * error])
    assert list(found.summary["performance"]["hazard"].values()) == pytest.approx(expected, rel=1e-4)
    assert expected[1] > 1


def test_calls_sensitivity_and_brier_follow_the_out_of_fold_scores(quick):
    matrix, table = simulate.cohort(80, effect=0.8)
    table = table[["sample"]].assign(status=np.where(table["score"] > 0.5, "case", "control"))
    found = latentsig.discover(matrix, table, **TWO, recipe=quick, permutations=0, random_panels=0)
    rows, decision = found.predictions, found.diagnostics.decision
    cases = rows["observed"] == 1
    assert found.model.threshold == pytest.approx(cases.mean()) and decision.threshold == pytest.approx(
        cases.mean(), abs=0.01
    )
    assert decision.sensitivity == pytest.approx(rows["predicted"][cases].mean())
    assert decision.specificity == pytest.approx(1 - rows["predicted"][~cases].mean())
    assert decision.sensitivity != decision.specificity
    assert decision.brier == pytest.approx(((rows["score"] - cases) ** 2).mean())
    assert rows["predicted"][rows["score"] > cases.mean() + 0.03].all()


def test_stability_is_the_share_of_folds_that_chose_a_gene(discovered):
    stability = discovered.candidates.set_index("gene")["stability"]
    # Each of the eight folds chose ten genes, and all 300 genes are candidates.
    assert stability.sum() == pytest.approx(10)
    assert set(stability * 8) <= set(range(9)) and stability.iloc[0] == 1 and stability.iloc[-1] == 0


def test_a_batch_left_out_is_scored_by_a_model_that_never_saw_it(quick):
    """The genes rise with the outcome in one site and fall with it in the other."""
    matrix, table = simulate.cohort(80, effect=0)
    site, cases = np.arange(80) % 2, (table["status"] == "case").to_numpy()
    matrix.iloc[:10] += 3 * (cases * (2 * site - 1)).astype(np.float32)
    table = table[["sample", "status"]].assign(site=site)
    found = latentsig.discover(matrix, table, **TWO, recipe=quick, batch="site", permutations=0, random_panels=0)
    assert list(found.batches_left_out["samples"]) == [40, 40] and (found.batches_left_out["auroc"] < 0.1).all()


@pytest.mark.parametrize(
    ("command", "options", "message"),
    [
        ("discover", {"outcome": "status", "measured_annotation": pd.DataFrame()}, "without --measured-in"),
        ("discover", {"outcome": "days", "event": "died", "kind": "continuous"}, "--kind does not apply"),
        ("trend", {"stage": "stage", "validate_stage": "x"}, "--validate-stage has no effect without --validate"),
        ("trend", {"stage": "stage", "targets": pd.DataFrame(), "coexpression": pd.DataFrame()}, "does not go with"),
        ("embed", {"latent": 3, "tune": True}, "--latent does not go with --tune"),
        ("predict", {"levels": "a,b"}, "--levels has no effect without --outcome"),
        ("predict", {"random_panels": 5}, "--random-panels has no effect"),
        ("predict", {"outcome": "status", "event": "died"}, "only then"),
        ("predict", {"batch": "type"}, "this signature has none"),
        ("predict", {"batch": "type", "adapt": True}, "does not go with --adapt"),
    ],
)
def test_an_option_that_would_be_ignored_is_refused(command, options, message, cohort, discovered):
    with pytest.raises(InputError, match=message):
        getattr(latentsig, command)(*[discovered.model] * (command == "predict"), *cohort, **options)


def test_the_printed_result_shows_what_was_decided(cohort):
    matrix, table = cohort
    printed = repr(latentsig.differential(matrix, table.head(58), outcome="type", levels="alpha,beta", quiet=True))
    left_out = (table.head(58)["type"] == "gamma").sum()
    for text in (
        "2 samples found only in the matrix",
        f"{left_out} samples with gamma",
        "taken as log",
        f"{58 - left_out} samples were used",
    ):
        assert text in printed


def test_each_shuffled_run_is_judged_by_the_labels_that_it_was_trained_on(cohort, quick):
    matrix, table = cohort
    outcome = Trait("status", "binary", (table["status"] == "case").to_numpy(float), ("control", "case"))
    study = Study(matrix.T.to_numpy(np.float32), "log", np.ones(300, bool), np.arange(60), outcome, quick)
    folds = repeated_folds(study)
    nulls = cross_validate(study, folds, Runner()).nulls[SIGNATURE]
    run, fold_of = nulls.shuffled[-1], folds[-1]
    assert 0.25 < np.mean(run.outcome.values != outcome.values) < 0.75
    by_fold = [metrics.auroc(run.outcome.values[fold_of == k] == 1, run.scores[fold_of == k, 0]) for k in range(4)]
    assert nulls.permuted[-1] == pytest.approx(np.mean(by_fold))
