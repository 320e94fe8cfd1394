import json

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import roc_auc_score

import latentsig
from benchmarks import simulate
from latentsig import InputError

UNTESTED = {"permutations": 0, "random_panels": 0, "quiet": True}
LOGS, TABLE = simulate.cohort(200)
COUNTS = np.exp2(LOGS).round()
NEW = COUNTS.iloc[:, 100:]
CASES = (TABLE["status"] == "case").to_numpy()[100:]


@pytest.fixture(scope="module")
def trained(quick, tmp_path_factory):
    out = tmp_path_factory.mktemp("formula") / "out"
    options = {"outcome": "status", "levels": "control,case", "recipe": quick, "out": out}
    return latentsig.discover(COUNTS.iloc[:, :100], TABLE, **options, **UNTESTED)


def scores_of(signature, values, *table, **options):
    return latentsig.predict(signature, values, *table, quiet=True, **options).scores


def accuracy(scores, cases=CASES):
    return np.mean((scores["predicted"] == "case") == cases)


def in_another_laboratory(trained, along, sd=0.0):
    """With each gene's own offset, and the formula's sum moved by `along`."""
    offsets = pd.Series(np.random.default_rng(1).normal(0, sd, 300), NEW.index)
    weights = trained.formula.table.set_index("gene")["weight"]
    offsets[weights.index] += (along - offsets[weights.index] @ weights) * weights / (weights @ weights)
    return NEW.mul(np.exp2(offsets), axis=0).round()


def test_a_hand_calculation_from_the_files_equals_predict(trained):
    out = trained.run.out
    weights = pd.read_csv(out / "formula.tsv", sep="\t", index_col="gene")["weight"]
    cut = json.loads((out / "summary.json").read_text())["formula"]["cut"]
    by_hand = (weights @ np.log2(NEW.loc[weights.index].astype(float))).to_numpy()
    scores = scores_of(out, NEW, score="formula")
    np.testing.assert_allclose(scores["formula"], by_hand, atol=1e-9)
    assert list(scores["predicted"]) == ["case" if value > cut else "control" for value in by_hand]
    assert accuracy(scores) > 0.8
    np.testing.assert_allclose(scores_of(out / "formula.tsv", NEW)["score"], by_hand, atol=1e-9)


FORMS = {
    "panel": lambda panel: panel,
    "threefold depth": lambda panel: 3 * panel,
    "another unit": lambda panel: panel / 7.3,
    "a unit that looks logged": lambda panel: panel / panel.max() * 30,
    "logs": lambda panel: np.log2(panel) - 3.3,
    "Ct": lambda panel: 36.5 - np.log2(panel),
}


@pytest.mark.parametrize("form", FORMS)
def test_the_form_of_one_patients_panel_changes_no_call(trained, form):
    whole = scores_of(trained.model, NEW, score="formula")
    panel = NEW.loc[trained.formula.table["gene"]]
    for place in range(6):
        found = latentsig.predict(trained.model, FORMS[form](panel.iloc[:, [place]]), quiet=True)
        assert found.scored_by == "formula"
        assert found.scores["predicted"][0] == whole["predicted"][place]
        for column in ("formula", "probability"):
            assert found.scores[column][0] == pytest.approx(whole[column][place], abs=1e-4)


def test_one_patient_may_be_a_series_and_an_empty_one_gets_no_call(trained):
    assert scores_of(trained.model, NEW.iloc[:, 1])["score"][0] == scores_of(trained.model, NEW)["score"][1]
    blank = scores_of(trained.model, NEW.assign(S00100=0.0, S00101=np.nan))
    assert list(np.flatnonzero(blank["predicted"].isna())) == [0, 1]


def test_ct_values_stated_as_logs_are_refused(trained):
    with pytest.raises(InputError, match="Give --scale ct"):
        latentsig.predict(trained.model, 36.5 - np.log2(NEW), scale="log")


def test_the_model_scores_its_own_laboratory_and_the_formula_a_shifted_one(trained):
    own = latentsig.predict(trained.model, NEW, quiet=True)
    assert own.summary["scored_by"] == "model" and (own.scores["scored_by"] == "model").mean() > 0.95
    assert not any("shift" in text for text in own.cautions)
    shifted = latentsig.predict(trained.model, in_another_laboratory(trained, 0, 0.8), quiet=True)
    assert shifted.summary["scored_by"] == "formula"
    assert any("as in another laboratory" in text for text in shifted.decisions)
    slight = latentsig.predict(trained.model, in_another_laboratory(trained, 0, 0.45), quiet=True)
    assert slight.scored_by == "model" and any("share a small shift" in text for text in slight.cautions)


def test_no_score_depends_on_the_other_samples(trained):
    mixed = NEW.iloc[:, :3].join(in_another_laboratory(trained, 1, 3).iloc[:, 3:10])
    together = scores_of(trained.model, mixed)
    assert list(together["scored_by"]) == ["model"] * 3 + ["formula"] * 7
    for place in (0, 5):
        alone = scores_of(trained.model, mixed.iloc[:, [place]])
        pd.testing.assert_frame_equal(alone, together.loc[[place], alone.columns].reset_index(drop=True))


def test_missing_genes_rebalance_the_weights_and_a_missing_side_is_refused(trained):
    table = trained.formula.table
    panel = NEW.loc[table["gene"].iloc[2:]]
    found = latentsig.predict(trained.model, panel, quiet=True)
    assert accuracy(found.scores) > 0.8
    assert found.coverage == pytest.approx(table["weight"].iloc[2:].abs().sum() / table["weight"].abs().sum())
    np.testing.assert_allclose(scores_of(trained.model, 5 * panel)["formula"], found.scores["formula"], atol=1e-6)
    with pytest.raises(InputError, match="genes of each sign"):
        latentsig.predict(trained.model, NEW.loc[table["gene"][table["weight"] > 0]], score="formula")


def test_five_controls_restore_the_calls(trained):
    shifted = in_another_laboratory(trained, 5, 1)
    assert accuracy(scores_of(trained.model, shifted)) < 0.65
    known = TABLE.assign(known=np.where(TABLE["sample"].isin(NEW.columns[~CASES][:5]), "yes", "no"))
    found = latentsig.predict(trained.model, shifted, known, controls="known=yes", quiet=True)
    assert accuracy(found.scores) > 0.72 and found.controls == 5
    controls = found.scores["formula"][~CASES][:5]
    saved = trained.model.formula
    spread = np.sqrt((saved.within[0] ** 2 + controls.var()) / 2)
    margin = max(0.85 * spread, 0.25 * np.ptp(saved.level_means))
    assert found.formula_cuts[0] == pytest.approx(controls.mean() + margin)
    assert list(found.scores["predicted"] == "case") == list(found.scores["formula"] > found.formula_cuts[0])
    with pytest.raises(InputError, match='that are "control"'):
        latentsig.predict(trained.model, shifted, TABLE, controls="status=case")


@pytest.mark.parametrize("genes", ["all", "panel"])
def test_centred_values_are_ranked_but_not_called_without_controls(trained, genes):
    logs = LOGS.iloc[:, 100:]
    centred = logs.sub(logs.mean(axis=1), axis=0)
    if genes == "panel":
        centred = centred.loc[trained.formula.table["gene"]]
    found = latentsig.predict(trained.model, centred, TABLE, outcome="status", random_panels=0, quiet=True)
    assert not {"predicted", "probability"} & set(found.scores) and found.validation.diagnostics.decision is None
    assert found.validation.performance.value > 0.9 and any("--controls" in text for text in found.cautions)
    assert accuracy(scores_of(trained.model, centred, TABLE, controls="status=control")) > 0.8


@pytest.mark.parametrize("slope", [-0.05, 0.05])
def test_centred_values_that_happen_to_follow_the_training_levels_are_still_centred(trained, slope):
    formula = trained.formula.table.set_index("gene")
    logs = LOGS.loc[formula.index].iloc[:, 100:]
    tilt = slope * (formula["mean_log2"] - formula["mean_log2"].mean())
    scores = scores_of(trained.model, logs.sub(logs.median(axis=1) - tilt, axis=0))
    assert "predicted" not in scores and roc_auc_score(CASES, scores["score"]) > 0.9


def test_a_formula_from_centred_values_makes_no_calls_elsewhere(quick):
    centred = LOGS.sub(LOGS.mean(axis=1), axis=0)
    model = latentsig.discover(centred.iloc[:, :100], TABLE, outcome="status", recipe=quick, **UNTESTED).model
    assert "predicted" in scores_of(model, centred.iloc[:, 100:])
    assert "predicted" not in scores_of(model, NEW)


def test_adapting_keeps_a_batch_of_cases_cases(trained):
    shifted = in_another_laboratory(trained, 0.3, 1)
    assert accuracy(scores_of(trained.model, shifted.loc[:, CASES], adapt=True), True) > 0.85
    assert accuracy(scores_of(trained.model, shifted.loc[:, CASES], adapt=True, score="model"), True) < 0.7
    mixed = latentsig.predict(trained.model, in_another_laboratory(trained, 1.5, 2), adapt=True, quiet=True)
    assert mixed.adapted and mixed.scored_by == "model" and accuracy(mixed.scores) > 0.85


def test_a_further_platform_has_a_larger_error_and_fewer_firm_calls(trained):
    near, far = (scores_of(trained.model, in_another_laboratory(trained, 0, sd), score="formula") for sd in (0, 2))
    expected = 2 * np.linalg.norm(trained.formula.table["weight"])
    assert near["formula_error"].median() < expected / 2 and far["formula_error"].median() == pytest.approx(
        expected, rel=0.4
    )
    assert (far["confidence"] == "firm").mean() < (near["confidence"] == "firm").mean() - 0.05
    assert (far["probability"] - 0.5).abs().mean() < (near["probability"] - 0.5).abs().mean() - 0.02
    firm = near["confidence"] == "firm"
    assert accuracy(near[firm], CASES[firm]) > 0.93 > accuracy(near[~firm], CASES[~firm])


def test_a_sample_unlike_either_class_is_flagged(trained):
    odd = NEW.copy()
    odd.iloc[:, 0] = in_another_laboratory(trained, 14).iloc[:, 0]
    odd.iloc[:, 1] = 500
    found = latentsig.predict(trained.model, odd, quiet=True)
    assert list(np.flatnonzero(found.scores["flag"] != "")) == [0, 1]
    assert any("2 of 100 samples looked unlike" in text for text in found.cautions)


@pytest.mark.parametrize(
    "options", [{"outcome": "type"}, {"outcome": "stage"}, {"outcome": "score"}, {"outcome": "days", "event": "died"}]
)
def test_every_kind_of_outcome_has_a_formula_that_scores_a_panel(options, quick, tmp_path):
    out = tmp_path / "out"
    found = latentsig.discover(LOGS.iloc[:, :100], TABLE, **options, recipe=quick, out=out, **UNTESTED)
    weights = found.formula.table.set_index("gene").filter(like="weight")
    np.testing.assert_allclose(weights.sum(), 0, atol=1e-12)
    panel = np.exp2(LOGS.loc[weights.index].iloc[:, 100:]) * 1.7
    applied = latentsig.predict(out, panel, TABLE, **options, out=tmp_path / "scored", quiet=True)
    sums = applied.scores.filter(regex="^formula(_alpha|_beta|_gamma)?$").to_numpy()
    np.testing.assert_allclose(sums, np.log2(panel).T @ weights, atol=1e-5)
    assert applied.validation.performance.value > 0.75
    link = found.summary["formula"]["link"]
    lines = link["intercepts"] + link["slopes"] * sums
    if options["outcome"] == "score":
        np.testing.assert_allclose(applied.scores["score"], lines[:, 0])
    elif options["outcome"] == "type":
        assert list(applied.scores["predicted"]) == list(np.array(found.outcome.levels)[lines.argmax(axis=1)])
    else:
        names = np.array(found.outcome.levels or ("low", "middle", "high"))
        calls = applied.scores["predicted" if found.outcome.levels else "risk_group"]
        assert list(calls) == list(names[np.searchsorted(found.formula.cut, sums[:, 0])])
        assert min((calls == name).sum() for name in names) > 10


def test_a_published_table_is_validated_as_it_is_written(write):
    text = "Signature;Gene;Coefficient\npair;GENE00000;1,5\nPair;gene00001;-0,5\nset;gene00002;NA\nset;gene00004;NA\n"
    path = write("published.csv", text)
    logs = LOGS.iloc[:, 100:]
    options = {"outcome": "status", "levels": "control,case", "random_panels": 0, "quiet": True}
    found = latentsig.predict(path, logs, TABLE, signature_name="pair", **options)
    by_hand = 1.5 * logs.iloc[0] - 0.5 * logs.iloc[1]
    np.testing.assert_allclose(found.scores["score"], by_hand, atol=1e-5)
    assert found.validation.performance.value == pytest.approx(roc_auc_score(CASES, by_hand))
    np.testing.assert_allclose(
        scores_of(path, logs, signature_name="set")["score"], logs.iloc[[2, 4]].mean(), atol=1e-5
    )
    by_rank = latentsig.predict(path, logs, TABLE, signature_name="pair", outcome="score", random_panels=5, quiet=True)
    expected = by_hand.corr(TABLE.set_index("sample")["score"], method="spearman")
    assert by_rank.summary["performance"]["spearman"] == pytest.approx(expected)
    with pytest.raises(InputError, match="Choose with --signature-name"):
        latentsig.predict(path, logs)


def test_weights_that_do_not_sum_to_zero_see_counts_a_million():
    counts = np.exp2(simulate.cohort(4, 1200)[0]).round() * [1, 2, 4, 8]
    scores = scores_of(pd.DataFrame({"gene": ["gene00003"], "weight": [2.0]}), counts)
    np.testing.assert_allclose(scores["score"], 2 * np.log2(1e6 * counts.iloc[3] / counts.sum()), atol=1e-5)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("gene\tlevel\nA\t1\n", 'the columns "gene" and "weight"'),
        ("gene\tweight\nA\t1\nA\t2\n", "more than once"),
        ("gene\tweight\nA\t1\nB\tNA\n", "no weight for B"),
        ("gene\tweight\nA\t0\nB\t0\n", "is zero"),
        ("gene\tweight\nA\t1\nB\t-1\n", "has 0 of the formula's 2 genes"),
    ],
)
def test_a_bad_table_of_weights_is_refused(text, message, write):
    with pytest.raises(InputError, match=message):
        latentsig.predict(write("weights.tsv", text), NEW)
