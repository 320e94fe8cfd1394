import json
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import roc_auc_score

import latentsig
from benchmarks import simulate
from latentsig import InputError
from latentsig.analysis.discover.formula.weights import best_weights, rounded, strongest_genes
from latentsig.analysis.discover.scores import fit_scores
from latentsig.analysis.discover.study import Fold, Split, Study
from latentsig.core.cohort import Trait
from latentsig.genes.bundled import gencode_genes

TWO = {"outcome": "status", "levels": "control,case"}
UNTESTED = {"permutations": 0, "random_panels": 0, "repeats": 1, "quiet": True}


def test_the_planted_genes_lead_with_their_signs_and_the_weights_sum_to_zero(discovered):
    formula = discovered.formula
    weights = formula.table.set_index("gene")["weight"]
    assert len(weights) == 20 and weights.sum() == pytest.approx(0, abs=1e-12)
    assert weights.abs().sum() == pytest.approx(2, abs=0.01)
    planted = weights[[f"gene{i:05}" for i in range(10)]]
    assert list(np.sign(planted)) == [1, -1] * 5 and planted.abs().sum() > 1.3
    assert formula.verdict == "signature" and formula.performance.value > 0.9
    assert formula.permutation.values.mean() == pytest.approx(0.5, abs=0.05)
    assert np.median(formula.random_panels.values) < 0.7


def test_the_nested_figure_is_that_of_the_formulas_own_predictions(discovered):
    by_fold = discovered.formula.predictions.groupby(["repeat", "fold"])
    values = [roc_auc_score(fold["observed"], fold["score"]) for _, fold in by_fold]
    assert discovered.summary["formula"]["performance"]["auroc"] == pytest.approx(np.mean(values))
    assert not np.allclose(discovered.formula.predictions["score"], discovered.predictions["score"], atol=0.05)


def test_noise_gives_no_formula_to_print(quick):
    found = latentsig.discover(*simulate.cohort(effect=0), **TWO, recipe=quick, random_panels=0, quiet=True)
    assert found.formula.verdict == "none"
    (section,) = (section for section in found.page.sections if section.title == "The formula")
    assert len(section.blocks) == 1 and "no better than chance" in section.blocks[0]


@pytest.mark.parametrize("scale", ["log", "counts", "linear"])
def test_a_held_out_sample_cannot_change_a_folds_formula(cohort, quick, scale):
    logs = cohort[0].T.to_numpy(np.float32)
    values = logs if scale == "log" else np.exp2(logs).round()
    outcome = Trait("status", "binary", (cohort[1]["status"] == "case").to_numpy(float), ("control", "case"))
    split = Split.of(np.arange(60) % 4 == 0, 1)
    altered = values.copy()
    altered[split.test[1:]] = values[split.test[1:], ::-1] * 3
    altered[split.test[1:], :8] = 0
    labels = outcome.values.copy()
    labels[split.test] = 1 - labels[split.test]
    study = Study(values, scale, np.ones(300, bool), np.arange(60), outcome, quick)
    folds = [
        Fold.of(one, split) for one in (study, replace(study, values=altered, outcome=replace(outcome, values=labels)))
    ]
    before, after = (fit_scores(fold.formula_data, fold.train_outcome, quick, 1).formula for fold in folds)
    for part in ("genes", "weights", "means"):
        np.testing.assert_array_equal(getattr(before, part), getattr(after, part))
    scores = before.predict(folds[0].test_raw), after.predict(folds[1].test_raw)
    assert scores[0][0] == scores[1][0] and (scores[0][1:] != scores[1][1:]).all()


def test_where_all_genes_rise_stable_ones_carry_the_other_side(quick):
    matrix, table = simulate.cohort(effect=0)
    matrix.iloc[:15] += 2.5 * (table["status"] == "case").to_numpy(np.float32)
    stable = matrix.index[100:130]
    matrix.loc[stable] = 9 + (matrix.loc[stable].T - matrix.loc[stable].mean(axis=1)).T / 5
    formula = latentsig.discover(matrix, table, **TWO, recipe=quick, **UNTESTED).formula
    weights = formula.table.set_index("gene")["weight"]
    assert weights[weights.index.isin(stable)].sum() < -0.9
    assert weights[weights.index.isin(matrix.index[:15])].sum() > 0.9


def test_genes_that_are_often_zero_stay_out(quick):
    logs, table = simulate.cohort()
    counts = np.exp2(logs).round()
    counts.iloc[0, :6] = 0
    genes = set(
        latentsig.discover(counts, table, **TWO, recipe=quick, formula_genes=12, **UNTESTED).formula.table["gene"]
    )
    assert len(genes) == 12 and "gene00000" not in genes and "gene00002" in genes


def test_a_whole_transcriptomes_weak_and_noncoding_genes_stay_out(quick):
    matrix, table = simulate.cohort(40, 5000)
    known = gencode_genes().drop_duplicates("symbol", keep=False)
    names = list(known["symbol"][known["biotype"] == "protein_coding"][:5000])
    names[0] = "MALAT1"
    matrix = matrix.sub(matrix.mean(axis=1), axis=0).add(np.r_[9, 2, 9, np.linspace(12, 4, 4997)], axis=0)
    found = latentsig.discover(matrix.set_axis(names), table, **TWO, recipe=quick, **UNTESTED)
    assert set(names[:3]) <= set(found.candidates["gene"][:20])
    assert set(names[:3]) & set(found.formula.table["gene"]) == {names[2]}


def test_rising_and_falling_genes_are_matched_on_abundance(quick):
    matrix, table = simulate.cohort()
    matrix.iloc[0:10:2] += 3

    def imbalance(penalty):
        recipe = quick.changed({"formula.abundance_penalty": penalty})
        formula = latentsig.discover(matrix, table, **TWO, recipe=recipe, **UNTESTED).formula.table
        return abs(formula["weight"] @ formula["mean_log2"])

    assert imbalance(quick.formula.abundance_penalty) < 0.3 < 1 < imbalance(0.0)


def test_the_held_out_class_means_are_in_the_formulas_own_units(quick):
    matrix, table = simulate.cohort()
    matrix.iloc[0:10:2] += 8
    recipe = quick.changed({"formula.abundance_penalty": 0.0})
    formula = latentsig.discover(matrix, table, **TWO, recipe=recipe, **UNTESTED).formula
    sums = formula.table["weight"].to_numpy() @ matrix.loc[formula.table["gene"]]
    by_class = sums.groupby(table["status"].to_numpy()).mean()[["control", "case"]]
    assert by_class.mean() > 4
    np.testing.assert_allclose(formula.saved.level_means[:, 0], by_class, atol=0.7)


def test_weights_are_fishers_and_the_least_useful_gene_goes_first():
    covariance = np.diag([1.0, 2, 1, 4]) + 1e6
    sizes = np.array([[2.0], [2], [-2], [0.4]])
    # The level that the constraint takes out is the precision-weighted mean effect, 0.4.
    np.testing.assert_allclose(best_weights(covariance, sizes)[:, 0], [2 / 3, 1 / 3, -1, 0], atol=1e-5)
    assert sorted(strongest_genes(covariance, sizes, 3)) == [0, 1, 2]
    assert list(rounded(np.array([[1 / 3], [1 / 3], [1 / 3], [-1]]))[:, 0]) == [0.333, 0.333, 0.333, -0.999]


def test_the_worked_example_adds_up_to_what_predict_gives(discovered, tmp_path):
    discovered.save(tmp_path / "out")
    example = pd.read_csv(tmp_path / "out" / "formula_example.tsv", sep="\t", index_col="gene")
    scored = latentsig.predict(tmp_path / "out", example[["log2_value"]], quiet=True).scores
    assert scored["formula"][0] == pytest.approx(example["product"].sum(), abs=1e-4)
    page = (tmp_path / "out" / "report.html").read_text()
    cut = json.loads((tmp_path / "out" / "summary.json").read_text())["formula"]["cut"]
    assert f"add up to {scored['formula'][0]:.3f}" in page and f"case above {cut:.3f}" in page


def test_published_signatures_are_judged_on_the_same_folds_in_their_own_direction(cohort, quick):
    matrix, table = cohort
    rows = [("pair", "gene00000", 1), ("pair", "gene00001", -1), ("backward", "gene00001", 2), ("lost", "other", 1)]
    published = pd.DataFrame(rows, columns=["signature", "gene", "weight"])
    found = latentsig.discover(matrix, table, **TWO, recipe=quick, compare=published, **UNTESTED)
    compared = found.compared.set_index("signature")
    pair = matrix.loc["gene00000"] - matrix.loc["gene00001"]
    folds = found.predictions.groupby("fold")
    expected = np.mean([roc_auc_score(fold["observed"], pair[fold["sample"]]) for _, fold in folds])
    assert compared.loc["pair", "auroc"] == pytest.approx(expected)
    assert compared.loc["pair", "formula_gain"] == pytest.approx(found.formula.performance.value - expected)
    assert compared.loc["backward", "auroc"] < 0.3
    assert "lost" not in compared.index and any("compare lost" in text for text in found.cautions)
    with pytest.raises(InputError, match="lacks too many genes of every signature"):
        latentsig.discover(matrix, table, **TWO, recipe=quick, compare=published.tail(1))
