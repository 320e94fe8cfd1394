"""`discover` on several cohorts."""

import numpy as np
import pandas as pd
import pytest

import latentsig
from benchmarks import simulate
from latentsig import InputError
from latentsig.stats.metrics import auroc

TWO = {"outcome": "status", "levels": "control,case"}
PLANTED = [f"gene{i:05}" for i in range(10)]


@pytest.fixture(scope="module")
def bare(quick):
    return quick.changed({"evaluation.permutations": 0, "evaluation.random_panels": 0})


def scores_of(result, cohort):
    return result.predictions.query("cohort == @cohort").set_index("sample")["score"]


def test_the_planted_genes_are_found_and_hold_in_every_cohort(pooled):
    assert pooled.verdict == "signature" and pooled.permutation.p == 1 / 20
    assert set(PLANTED) <= set(pooled.formula.table["gene"]) and set(pooled.meta["gene"][:10]) == set(PLANTED)
    assert abs(pooled.formula.table["weight"].sum()) < 1e-9
    for row in pooled.by_cohort.itertuples():
        own = pooled.predictions.query("cohort == @row.cohort")
        assert row.value == auroc(own["observed"].to_numpy() == 1, own["score"].to_numpy()) > 0.9
        assert row.sensitivity == own["predicted"][own["observed"] == 1].mean() and row.low < row.value <= row.high
    found = pooled.summary["performance"]
    assert found["prediction_interval"][0] <= found["interval"][0] < found["auroc"] <= found["interval"][1]
    assert pooled.by_cohort["value"].min() <= found["auroc"] <= pooled.by_cohort["value"].max()
    assert found["balanced_accuracy"]["mean"] == pooled.by_cohort["balanced_accuracy"].mean() > 0.8


def test_a_left_out_cohort_gets_what_predict_would_give_it(family, pooled, bare, tmp_path):
    others = {name: data for name, data in family.items() if name != "lab01"}
    latentsig.save_signature(latentsig.discover(cohorts=others, **TWO, recipe=bare).model, tmp_path / "model.sig")
    matrix, _ = family["lab01"]
    scored = latentsig.predict(tmp_path / "model.sig", matrix)
    assert scored.scored_by == "formula" and not scored.scores["in_training"].any()
    # The two autoencoders have different seeds.
    assert scored.scores["score"].to_numpy() == pytest.approx(scores_of(pooled, "lab01").to_numpy(), abs=0.03)
    alone = latentsig.predict(tmp_path / "model.sig", matrix.iloc[:, 7]).scores
    assert alone["score"][0] == pytest.approx(scored.scores["score"][7], abs=1e-12)
    assert latentsig.predict(tmp_path / "model.sig", family["lab00"][0]).scores["in_training"].all()


def test_the_model_needs_a_cohort_to_adapt_to(pooled):
    matrix, table = simulate.family(cohorts=5)["lab04"]
    with pytest.raises(InputError, match="Add --adapt"):
        latentsig.predict(pooled.model, matrix, score="model")
    adapted = latentsig.predict(
        pooled.model, matrix, table, outcome="status", adapt=True, score="model", random_panels=0
    )
    assert adapted.scored_by == "model" and adapted.validation.performance.value > 0.85


def test_nothing_of_a_left_out_cohort_reaches_its_scores(family, pooled, bare):
    matrix, table = family["lab02"]
    random = np.random.default_rng(0)
    changed = matrix.copy()
    changed.iloc[:, 1:] += random.normal(2, 3, (len(matrix), matrix.shape[1] - 1))
    shuffled = table.assign(status=random.permutation(table["status"]))
    found = latentsig.discover(cohorts=family | {"lab02": (changed, shuffled)}, **TWO, recipe=bare)
    assert scores_of(found, "lab02").iloc[0] == scores_of(pooled, "lab02").iloc[0]
    assert scores_of(found, "lab00").iloc[0] != scores_of(pooled, "lab00").iloc[0]


def test_threads_and_the_order_of_cohorts_change_nothing(family, pooled, quick):
    again = latentsig.discover(cohorts=dict(reversed(family.items())), **TWO, recipe=quick, threads=1)
    for name, table in pooled.tables.items():
        pd.testing.assert_frame_equal(again.tables[name], table, check_exact=True)
    assert list(again.permutation.values) == list(pooled.permutation.values)


def test_levels_that_follow_the_case_share_are_no_signal(quick):
    cohorts = {}
    for (name, (matrix, table)), share in zip(simulate.family(effect=0).items(), (0.2, 0.4, 0.6, 0.8), strict=True):
        logs = np.log2(matrix) if matrix.max(axis=None) > 100 else matrix.copy()
        logs.iloc[:30] += 6 * share
        cohorts[name] = (
            logs,
            table.assign(status=np.where(np.arange(len(table)) < share * len(table), "case", "control")),
        )
    found = latentsig.discover(cohorts=cohorts, **TWO, recipe=quick)
    assert found.verdict == "none" and found.meta["q"].min() > 0.05
    assert abs(found.permutation.values.mean() - 0.5) < 0.05


def test_the_formula_prefers_genes_whose_level_agrees(family, bare):
    offsets = 3 * np.array([[1, 1, -1, -1], [1, -1, 1, -1], [1, -1, -1, 1], [2, 0, 0, -2]])
    shifted = {}
    for (name, (matrix, table)), own in zip(family.items(), offsets.T, strict=True):
        logs = np.log2(matrix) if matrix.max(axis=None) > 100 else matrix.copy()
        logs.iloc[:4] += own[:, None]
        shifted[name] = logs, table
    found = latentsig.discover(cohorts=shifted, **TWO, recipe=bare, formula_genes=6)
    assert set(found.formula.table["gene"]) == set(PLANTED[4:])


def test_a_gene_need_not_be_in_every_cohort(family, bare):
    matrix, table = family["lab03"]
    found = latentsig.discover(cohorts=family | {"lab03": (matrix.drop(PLANTED[:2]), table)}, **TWO, recipe=bare)
    assert set(PLANTED) <= set(found.formula.table["gene"])
    assert list(found.meta.set_index("gene")["cohorts"][PLANTED[:3]]) == [3, 3, 4]
    assert found.by_cohort["value"].min() > 0.85 and found.by_cohort["balanced_accuracy"].min() > 0.7


def test_a_centred_cohort_is_ranked_but_not_called(family, pooled, bare):
    matrix, table = family["lab00"]
    ratios = matrix.sub(matrix.mean(axis=1), axis=0)
    found = latentsig.discover(cohorts=family | {"lab00": (ratios, table)}, **TWO, recipe=bare)
    row = found.by_cohort.iloc[0]
    assert row["value"] == pooled.by_cohort["value"][0] and np.isnan(row["sensitivity"])
    assert found.predictions.query("cohort == 'lab00'")["predicted"].isna().all()
    assert found.by_cohort["balanced_accuracy"][1:].min() > 0.7


def test_a_cohort_with_swapped_labels_is_flagged(family, bare):
    matrix, table = family["lab01"]
    swapped = table.assign(status=table["status"].map({"case": "control", "control": "case"}))
    found = latentsig.discover(cohorts=family | {"lab01": (matrix, swapped)}, **TWO, recipe=bare)
    assert list(found.by_cohort["flag"]) == ["", "runs the other way", "", ""]
    assert any("In lab01 the score runs the other way" in text for text in found.cautions)
    assert found.summary["performance"]["i2"] > 0.9


def test_two_cohorts_say_what_they_cannot_estimate(family, bare):
    found = latentsig.discover(cohorts=dict(list(family.items())[:2]), **TWO, recipe=bare)
    assert found.summary["performance"]["i2"] is found.summary["performance"]["prediction_interval"] is None
    assert any("cannot be estimated" in text for text in found.cautions) and found.performance.low > 0.75


@pytest.mark.parametrize(
    ("options", "metric", "least"),
    [
        ({"outcome": "type"}, "auroc", 0.65),
        ({"outcome": "stage"}, "spearman", 0.7),
        ({"outcome": "score", "covariates": "age", "traits": "days", "genes": "auto"}, "r2", 0.6),
        ({"outcome": "days", "event": "died"}, "c_index", 0.75),
    ],
)
def test_every_kind_of_outcome(options, metric, least, family, bare, tmp_path):
    # Laboratories keep time in different units, and measure the number from different zeros.
    own_units = {
        name: (matrix, table.assign(days=table["days"] / 30**k, score=table["score"] + 5 * k))
        for k, (name, (matrix, table)) in enumerate(family.items())
    }
    found = latentsig.discover(cohorts=own_units, **options, recipe=bare, forest="gene00200", out=tmp_path / "out")
    assert found.performance.metric == metric and found.by_cohort["value"].min() > least
    assert set(found.meta["gene"][:8]) <= set(PLANTED) and {"forest", "chosen_gene_forests"} <= set(found.figures)
    assert latentsig.predict(tmp_path / "out", family["lab00"][0].iloc[:, :1]).scores["score"].notna().all()


def test_many_cohorts_are_each_left_out_though_the_nulls_take_blocks(quick):
    found = latentsig.discover(cohorts=simulate.family(13, samples=12, genes=60), **TWO, recipe=quick)
    assert len(found.by_cohort) == 13 and found.predictions.groupby("fold")["cohort"].nunique().eq(1).all()
    assert found.permutation.p == 1 / 20 and abs(found.permutation.values.mean() - 0.5) < 0.05


def test_a_confounder_that_every_cohort_shares(quick):
    random = np.random.default_rng(0)
    cohorts = {}
    for name, (matrix, table) in simulate.family().items():
        agrees = random.random(len(table)) < 0.85
        cases = (table["status"] == "case") == agrees
        rin = np.where(table["status"] == "case", 9, 5) + random.normal(0, 0.1, len(table))
        cohorts[name] = (
            matrix,
            pd.DataFrame({"sample": table["sample"], "status": np.where(cases, "case", "control"), "RIN": rin}),
        )
    found = latentsig.discover(cohorts=cohorts, **TWO, recipe=quick)
    assert found.verdict == "confounded" and found.confounding.columns == ("RIN",)


def test_genes_must_be_measured_in_every_matrix_given(cohort, bare):
    matrix, table = cohort
    platforms = [matrix.drop(PLANTED[:3]), matrix.drop(PLANTED[3:6])]
    found = latentsig.discover(matrix, table, **TWO, recipe=bare, measured_in=platforms, repeats=1)
    assert set(found.candidates["gene"]) & set(PLANTED) == set(PLANTED[6:])
