import subprocess
import sys

import numpy as np
import pandas as pd
import pytest

import latentsig
from benchmarks import simulate
from latentsig import InputError
from latentsig.genes.bundled import gencode_genes

TWO = {"outcome": "status", "levels": "control,case"}


@pytest.fixture(scope="module")
def counted(quick):
    """A signature from counts under Ensembl ids; other patients' counts; the same as centred logs under symbols."""
    logs, table = simulate.cohort(120)
    genes = gencode_genes().query("biotype == 'protein_coding'").drop_duplicates("symbol").iloc[1000:1300]
    counts = np.exp2(logs + np.linspace(0, 2, 120)).round().set_axis(genes.index + ".5")
    model = latentsig.discover(counts.iloc[:, ::2], table, **TWO, recipe=quick).model
    return (
        model,
        counts.iloc[:, 1::2],
        logs.sub(logs.mean(axis=1), axis=0).set_axis(genes["symbol"]).iloc[:, 1::2],
        table,
    )


def test_one_sample_alone_gets_its_score_in_the_full_file(counted):
    model, counts, _, _ = counted
    whole = latentsig.predict(model, counts).scores.set_index("sample")["score"]
    for sample in counts.columns[:3]:
        assert latentsig.predict(model, counts[[sample]]).scores["score"][0] == pytest.approx(whole[sample], abs=1e-12)


def test_performance_in_a_new_cohort_stands_beside_random_panels(counted):
    model, counts, _, table = counted
    checked = latentsig.predict(
        model, counts, table, outcome="status", levels="case,control", random_panels=20
    ).validation
    assert 0.8 < checked.performance.low < checked.performance.value <= checked.performance.high
    assert np.median(checked.random_panels.values) < 0.7


def test_the_model_refuses_another_platform_until_adapted(counted):
    model, _, logs, table = counted
    with pytest.raises(InputError, match="--adapt"):
        latentsig.predict(model, logs, score="model")
    renamed = table.assign(status=table["status"].map({"control": "no", "case": "yes"}))
    found = latentsig.predict(model, logs, renamed, outcome="status", levels="no,yes", adapt=True, random_panels=0)
    assert found.coverage == pytest.approx(1) and found.validation.performance.value > 0.9
    with pytest.raises(InputError, match="needs 10 samples"):
        latentsig.predict(model, logs.iloc[:, :3], adapt=True)


def test_genes_shifted_one_by_one_are_refused_by_the_model(discovered, cohort):
    shifts = np.random.default_rng(0).normal(0, 5, (300, 1))
    with pytest.raises(InputError, match="SDs from their training levels"):
        latentsig.predict(discovered.model, cohort[0] + shifts, score="model")


def test_missing_genes_are_costed_and_too_many_refused(counted):
    model, counts, _, _ = counted
    found = latentsig.predict(model, counts.drop(model.genes[:2]), score="model", quiet=True)
    assert found.coverage == pytest.approx(model.panel.importance[2:].sum())
    assert found.expected_loss == pytest.approx(model.panel.cost[:2].sum()) and "8 of 10 genes" in found.cautions[0]
    with pytest.raises(InputError, match="at least 50% is needed"):
        latentsig.predict(model, counts.drop(model.genes[:8]), score="model")


def test_training_samples_are_spotted_under_new_names_and_not_counted(discovered, cohort):
    old, new = cohort[0].iloc[:, :20].add_prefix("old"), cohort[0].iloc[:, 20:] + 0.01
    table = pd.concat([cohort[1], cohort[1].assign(sample="old" + cohort[1]["sample"])], ignore_index=True)
    found = latentsig.predict(discovered.model, old.join(new), table, outcome="status", random_panels=0, quiet=True)
    assert set(found.scores["sample"][found.scores["in_training"]]) == set(old.columns)
    assert len(found.validation.outcome.values) == 40


@pytest.mark.parametrize(
    "options", [{"outcome": "type"}, {"outcome": "stage"}, {"outcome": "score"}, {"outcome": "days", "event": "died"}]
)
def test_every_kind_of_signature_can_be_saved_and_applied(options, quick, tmp_path):
    matrix, table = simulate.cohort(120)
    model = latentsig.discover(
        matrix.iloc[:, :60], table, **options, recipe=quick, permutations=0, random_panels=0
    ).model
    latentsig.save_signature(model, tmp_path / "model.sig")
    found = latentsig.predict(tmp_path, matrix.iloc[:, 60:], table, **options, random_panels=0, quiet=True)
    assert found.validation.performance.low > 0.6


def test_probabilities_calls_and_performance_follow_the_scores(counted):
    from sklearn.metrics import roc_auc_score

    model, counts, _, table = counted
    found = latentsig.predict(model, counts, table, outcome="status", score="model", random_panels=0)
    scores = found.scores.set_index("sample")
    cases = table.set_index("sample")["status"][scores.index] == "case"
    assert scores["probability"][cases].mean() > 0.75 and scores["probability"][~cases].mean() < 0.25
    intercept, slope = model.calibration
    odds = np.exp(intercept) * (scores["score"] / (1 - scores["score"])) ** slope
    np.testing.assert_allclose(scores["probability"], odds / (1 + odds), atol=1e-4)
    assert list(scores["predicted"]) == ["case" if score > model.threshold else "control" for score in scores["score"]]
    assert found.validation.performance.value == pytest.approx(roc_auc_score(cases, scores["score"]))


def test_a_targeted_panel_is_never_normalised_against_itself(counted):
    model, counts, _, _ = counted
    for adapt in (False, True):
        with pytest.raises(InputError, match="has only 10 of the 300 genes"):
            latentsig.predict(model, counts.loc[model.genes], adapt=adapt, score="model")


def test_a_panel_of_values_that_need_no_normalising_scores_as_the_whole_profile(discovered, cohort):
    new = cohort[0] + 0.01
    whole, panel = (
        latentsig.predict(discovered.model, x, score="model").scores["score"]
        for x in (new, new.loc[discovered.model.genes])
    )
    np.testing.assert_array_equal(whole, panel)


def test_cpm_are_refused_by_a_signature_of_counts_and_fractional_counts_are_not(counted):
    model, counts, _, _ = counted
    with pytest.raises(InputError, match="its values are linear and the training data were counts"):
        latentsig.predict(model, counts / 30.3, score="model")
    np.testing.assert_allclose(
        latentsig.predict(model, counts + 0.01).scores["score"],
        latentsig.predict(model, counts).scores["score"],
        atol=0.01,
    )


@pytest.mark.parametrize("scale", ["log", "linear", "ct"])
def test_a_new_sample_is_brought_to_the_training_level(scale, quick, tmp_path):
    logs, table = simulate.cohort(80)
    form = {"log": lambda x: x, "linear": np.exp2, "ct": lambda x: 38 - x}[scale]
    uneven = logs + np.random.default_rng(0).normal(0, 1, 80)
    trained = latentsig.discover(form(uneven.iloc[:, :60]), table, **TWO, recipe=quick, scale=scale, quiet=True)
    latentsig.save_signature(trained.model, tmp_path / "model.sig")
    level, shifted = (latentsig.predict(tmp_path, form(logs.iloc[:, 60:] + shift)).scores["score"] for shift in (0, 2))
    np.testing.assert_allclose(level, shifted, atol=1e-4)
    assert level.corr(table["score"].iloc[60:].reset_index(drop=True)) > 0.8


def test_a_known_batch_is_corrected_as_in_training(quick):
    matrix, table = simulate.cohort(120)
    table = table[["sample", "status"]].assign(site=np.array(["A", "B"])[np.arange(120) % 2])
    shift = np.outer(np.where(np.arange(300) % 2, -1.5, 1.5), table["site"] == "B")
    model = latentsig.discover(
        (matrix + shift).iloc[:, :80], table, **TWO, recipe=quick, batch="site", quiet=True
    ).model
    corrected, uncorrected = (
        latentsig.predict(model, (matrix + shift).iloc[:, 80:], table, batch=batch, quiet=True).scores["score"]
        for batch in ("site", None)
    )
    assert (uncorrected - corrected)[1::2].mean() > 0.08 and (uncorrected - corrected)[::2].mean() < -0.08


def test_a_missing_value_scores_as_the_training_mean_and_lowers_coverage_by_its_importance(discovered, cohort):
    gene, new = discovered.model.genes[0], cohort[0].iloc[:, :5] + 0.01
    gappy, typical = new.copy(), new.copy()
    gappy.loc[gene], typical.loc[gene] = np.nan, cohort[0].loc[gene].mean()
    found, expected = (latentsig.predict(discovered.model, x, quiet=True).scores for x in (gappy, typical))
    np.testing.assert_allclose(found["score"], expected["score"], atol=1e-4)
    np.testing.assert_allclose(found["coverage"], 1 - discovered.model.panel.importance[0], atol=1e-5)


def test_adapting_undoes_a_change_of_scale_in_each_gene(discovered, cohort):
    random = np.random.default_rng(0)
    other = cohort[0] * random.uniform(0.5, 1.2, (300, 1)) + random.normal(0, 2, (300, 1))
    adapted, own = (
        latentsig.predict(discovered.model, x, adapt=adapt, quiet=True).scores["score"]
        for x, adapt in ((other, True), (cohort[0], False))
    )
    np.testing.assert_allclose(adapted, own, atol=2e-3)


def test_counts_of_one_gene_under_two_ids_are_summed(counted):
    model, counts, _, _ = counted
    halves = pd.concat(
        [(counts // 2).rename(lambda id_: id_[:-1] + "6"), (counts - counts // 2).rename(lambda id_: id_[:-1] + "7")]
    )
    np.testing.assert_allclose(
        latentsig.predict(model, halves).scores["score"], latentsig.predict(model, counts).scores["score"]
    )


def test_scoring_does_not_load_jax(discovered, files, tmp_path):
    latentsig.save_signature(discovered.model, tmp_path / "model.sig")
    script = "import sys, latentsig; latentsig.predict(*sys.argv[1:], quiet=True); print('jax' in sys.modules)"
    words = [sys.executable, "-c", script, tmp_path, files / "expr.tsv"]
    assert subprocess.run(words, capture_output=True, text=True, check=True).stdout == "False\n"
