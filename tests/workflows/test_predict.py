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


def test_another_platform_is_refused_until_adapted(counted):
    model, _, logs, table = counted
    with pytest.raises(InputError, match="--adapt"):
        latentsig.predict(model, logs)
    renamed = table.assign(status=table["status"].map({"control": "no", "case": "yes"}))
    found = latentsig.predict(model, logs, renamed, outcome="status", levels="no,yes", adapt=True, random_panels=0)
    assert found.coverage == pytest.approx(1) and found.validation.performance.value > 0.9
    with pytest.raises(InputError, match="needs 10 samples"):
        latentsig.predict(model, logs.iloc[:, :3], adapt=True)


def test_genes_shifted_one_by_one_are_refused(discovered, cohort):
    shifts = np.random.default_rng(0).normal(0, 5, (300, 1))
    with pytest.raises(InputError, match="SDs from their training levels"):
        latentsig.predict(discovered.model, cohort[0] + shifts)


def test_missing_genes_are_costed_and_too_many_refused(counted):
    model, counts, _, _ = counted
    found = latentsig.predict(model, counts.drop(model.genes[:2]), quiet=True)
    assert found.coverage == pytest.approx(model.panel.importance[2:].sum())
    assert found.expected_loss == pytest.approx(model.panel.cost[:2].sum()) and "8 of 10 genes" in found.cautions[0]
    with pytest.raises(InputError, match="the floor is 50%"):
        latentsig.predict(model, counts.drop(model.genes[:8]))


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
