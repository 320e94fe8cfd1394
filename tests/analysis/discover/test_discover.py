from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import latentsig
from benchmarks import simulate
from latentsig import InputError
from latentsig.analysis.discover.fit import fit_signature
from latentsig.analysis.discover.folds import FoldTask, run_fold, train_in_one_batch
from latentsig.analysis.discover.study import Fold, Split, Study
from latentsig.core.cohort import Trait

TRUE = {f"gene{i:05}" for i in range(10)}
TWO = {"outcome": "status", "levels": "control,case"}
KINDS = {
    "classes": ({"outcome": "type"}, "auroc", 0.8, 0.12),
    "ordered": ({"outcome": "stage"}, "spearman", 0.8, 0.25),
    "continuous": ({"outcome": "score"}, "r2", 0.7, 0.3),
    "survival": ({"outcome": "days", "event": "died"}, "c_index", 0.7, 0.1),
}
SPLIT = Split.of(np.arange(60) % 4 == 0, 1)


def study_of(cohort, recipe, scale="log"):
    values = cohort[0].T.to_numpy(np.float32).copy()
    outcome = Trait("status", "binary", (cohort[1]["status"] == "case").to_numpy(float), ("control", "case"))
    return Study(
        np.exp2(values).round() if scale != "log" else values, scale, np.ones(300, bool), np.arange(60), outcome, recipe
    )


def test_a_planted_signature_is_found(discovered):
    assert discovered.verdict == "signature"
    assert discovered.performance.low < discovered.performance.value > 0.9
    top = discovered.signature.head(8)
    assert set(top["gene"]) <= TRUE
    assert list(top["direction"]) == ["down" if int(gene[-1]) % 2 else "up" for gene in top["gene"]]
    assert discovered.predictions.groupby("repeat")["sample"].nunique().tolist() == [60, 60]
    assert discovered.diagnostics.decision.sensitivity > 0.8 < discovered.diagnostics.decision.specificity
    assert set(discovered.substitutes["substitute"]).isdisjoint(discovered.signature["gene"])
    scores = discovered.regression.scores.query("features == 'signature genes'")
    assert set(scores["model"]) == {"SVR", "LASSO"} and (scores["r"] > 0.85).all()


def test_the_headline_figure_is_the_mean_over_folds(discovered):
    from sklearn.metrics import roc_auc_score

    by_fold = [
        roc_auc_score(rows["observed"], rows["score"]) for _, rows in discovered.predictions.groupby(["repeat", "fold"])
    ]
    assert discovered.summary["performance"]["auroc"] == pytest.approx(np.mean(by_fold))


@pytest.mark.parametrize("scale", ["log", "linear", "counts"])
@pytest.mark.parametrize("genes", [10, "auto"])
def test_held_out_values_and_labels_do_not_reach_the_folds_signature(cohort, quick, scale, genes):
    study = replace(study_of(cohort, quick.changed({"ranking.genes": genes}), scale), batches=np.arange(60) % 3)
    values, labels, changed = study.values.copy(), study.outcome.values.copy(), SPLIT.test[1:]
    values[changed], labels[SPLIT.test] = values[changed, ::-1] * 3, 1 - labels[SPLIT.test]
    values[changed, :5] = np.nan
    folds = [
        Fold.of(one, SPLIT)
        for one in (study, replace(study, values=values, outcome=replace(study.outcome, values=labels)))
    ]
    before, after = (fit_signature(fold.training, fold.train_outcome, study.recipe, 1) for fold in folds)
    np.testing.assert_array_equal(before.ranked.candidates, after.ranked.candidates)
    np.testing.assert_array_equal(before.ranked.importance, after.ranked.importance)
    scores = before.predict(folds[0].test_x), after.predict(folds[1].test_x)
    assert scores[0][0] == scores[1][0] and (scores[0][1:] != scores[1][1:]).all()


def test_threads_and_the_order_of_rows_and_columns_change_nothing(cohort, quick, discovered, monkeypatch):
    """As if there were nine workers, so that each fold's nulls are cut in three."""
    monkeypatch.setattr("latentsig.core.parallel.Runner.workers", 9)
    other = latentsig.discover(
        cohort[0].iloc[::-1, ::-1],
        cohort[1].sample(frac=1, random_state=0),
        **TWO,
        recipe=quick,
        traits="score,stage",
        threads=1,
    )
    for name, table in discovered.tables.items():
        pd.testing.assert_frame_equal(other.tables[name], table, check_exact=True)
    np.testing.assert_array_equal(other.permutation.values, discovered.permutation.values)
    np.testing.assert_array_equal(other.random_panels.values, discovered.random_panels.values)


def test_folds_trained_in_one_batch_agree_with_those_trained_alone(cohort, quick):
    study, tasks = study_of(cohort, quick), [FoldTask(SPLIT), FoldTask(Split.of(np.arange(60) % 4 == 1, 2))]
    for alone, batched in zip(tasks, train_in_one_batch(study, tasks), strict=True):
        assert set(run_fold(study, alone).fold.genes) == set(run_fold(study, batched).fold.genes)


def test_shuffled_labels_give_chance_and_no_signature(cohort, quick):
    found = []
    for seed in range(16):
        table = cohort[1].assign(status=np.random.default_rng(seed).permutation(cohort[1]["status"]))
        found.append(
            latentsig.discover(
                cohort[0], table, **TWO, recipe=quick, repeats=1, random_panels=0, seed=seed, sets={"none": []}
            )
        )
    assert np.mean([one.performance.value for one in found]) == pytest.approx(0.5, abs=0.06)
    assert sum(one.verdict != "none" for one in found) <= 3
    empty = next(one for one in found if one.verdict == "none")
    assert "importance" not in empty.figures and "Top genes" not in repr(empty)


@pytest.mark.parametrize("kind", KINDS)
def test_each_kind_of_outcome_is_predicted_and_gives_chance_when_shuffled(kind, cohort, quick):
    options, metric, floor, margin = KINDS[kind]
    found = latentsig.discover(*cohort, **options, recipe=quick)
    assert (found.outcome.kind, found.verdict) == (kind, "signature")
    assert found.summary["performance"][metric] > floor
    assert found.permutation.values.mean() == pytest.approx(found.performance.chance, abs=margin)
    assert len(TRUE & set(found.signature["gene"])) >= 7


def test_shrinking_gives_the_signature_no_edge_over_random_panels(quick):
    found = latentsig.discover(*simulate.cohort(effect=0), outcome="score", recipe=quick)
    assert found.random_panels.values.mean() > found.permutation.values.mean() - 0.02


def test_genes_that_all_carry_the_signal_are_not_specific(cohort, quick):
    shift = np.outer(np.where(np.arange(300) % 2, -3, 3), cohort[1]["status"] == "case")
    assert latentsig.discover(cohort[0] + shift, cohort[1], **TWO, recipe=quick).verdict == "not_specific"


@pytest.mark.parametrize("named", [True, False])
def test_a_batch_that_alone_carries_the_signal_is_no_signature(named, quick):
    matrix, table = simulate.cohort(80, effect=0)
    table["plate"] = np.where((table["status"] == "case") ^ (np.arange(80) % 10 == 0), "A", "B")
    matrix.iloc[:15] += 3 * (table["plate"] == "A").to_numpy(np.float32)
    found = latentsig.discover(matrix, table, **TWO, recipe=quick, batch="plate" if named else None, quiet=True)
    assert found.verdict in (("confounded", "none") if named else ("confounded",))
    assert '"plate" predicts "status"' in found.cautions[0]


def test_a_real_signal_survives_batches_and_covariates(cohort, quick):
    table = cohort[1].assign(site=np.array(list("ABC"))[np.arange(60) % 3])
    matrix = cohort[0] + np.random.default_rng(0).normal(0, 3, (300, 3))[:, np.arange(60) % 3]
    found = latentsig.discover(matrix, table, **TWO, recipe=quick, batch="site", covariates="age")
    assert found.verdict == "signature" and found.added_value.low > 0.1
    assert len(found.batches_left_out) == 3 and (found.batches_left_out["auroc"] > 0.75).all()
    explained = latentsig.discover(*cohort, **TWO, recipe=quick, covariates="score", permutations=0, random_panels=0)
    assert explained.added_value.high < 0.05


def test_duplicated_patients_alone_are_no_signature(quick):
    matrix, table = simulate.cohort(40, 1000, effect=0)
    copies = (matrix + np.random.default_rng(1).normal(0, 0.5, matrix.shape)).add_suffix("b")
    table = pd.concat([table, table.assign(sample=table["sample"] + "b")], ignore_index=True)
    found = latentsig.discover(matrix.join(copies), table, **TWO, recipe=quick)
    assert (found.verdict, found.patients) == ("none", 40)
    assert found.predictions.groupby(["repeat", found.predictions["sample"].str[:6]])["fold"].nunique().max() == 1


def test_auto_chooses_a_small_panel_and_measured_in_restricts_it(cohort, quick):
    other = cohort[0].iloc[5:]
    found = latentsig.discover(
        *cohort, **TWO, recipe=quick, genes="auto", measured_in=other, permutations=0, random_panels=5
    )
    assert len(found.signature) <= 10
    assert set(found.candidates["gene"]) | set(found.substitutes["substitute"]) <= set(other.index)


def test_the_published_recipe_shows_its_optimism_beside_the_nested_figure(quick):
    matrix, table = simulate.cohort(48, effect=0)
    changes = {"ranking.trees": 500, "prediction.trees": 100, "units.min_variance": 0, "evaluation.repeats": 3}
    recipe = latentsig.load_recipe("published").changed(changes)
    found = latentsig.discover(matrix, table, **TWO, recipe=recipe, genes=15, permutations=19, random_panels=10)
    assert found.verdict == "none"
    assert found.paper_style_value > 0.75 > found.performance.value == found.summary["performance"]["auroc"]
    with pytest.raises(InputError, match=r"units\.min_variance"):
        latentsig.discover(matrix, table, **TWO, recipe=recipe.changed({"units.min_variance": 0.2}))
    with pytest.raises(InputError, match=r"units\.min_correlation"):
        latentsig.discover(matrix, table, **TWO, recipe=quick, guide="age")


def test_a_guide_keeps_the_units_that_follow_it(cohort, quick):
    found = latentsig.discover(
        *cohort,
        **TWO,
        recipe=quick.changed({"units.min_correlation": 0.25}),
        guide="score",
        permutations=0,
        random_panels=0,
    )
    rows = found.biology.associated.associations.query("trait == 'score' and abs(statistic) > 0.25")
    assert found.biology.signs == dict(zip(rows["unit"], np.sign(rows["statistic"]), strict=True))


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"outcome": "rare"}, r"needs 4 samples per level, and it has no \(57\), yes \(3\)"),
        ({"outcome": "status", "covariates": "copy"}, r'"copy" determines the outcome.*\(30\)'),
        ({"outcome": "sample"}, "too many for classes"),
        ({"outcome": "status", "genes": 0}, "ranking.genes"),
    ],
)
def test_designs_that_cannot_work_are_refused(options, message, cohort):
    table = cohort[1].assign(rare=["yes"] * 3 + ["no"] * 57, copy=cohort[1]["status"])
    with pytest.raises(InputError, match=message):
        latentsig.discover(cohort[0], table, **options)


def test_a_failed_sample_is_named_and_nothing_is_nan(cohort, quick):
    matrix = cohort[0].copy()
    matrix.iloc[:, 3], matrix.iloc[20], matrix.iloc[21, :9], matrix.iloc[22] = np.nan, 1.0, np.inf, np.nan
    found = latentsig.discover(matrix, cohort[1], **TWO, recipe=quick, quiet=True)
    assert "S00003 (mostly missing)" in found.cautions[0]
    assert not any(table.isna().any().any() for table in found.tables.values())
