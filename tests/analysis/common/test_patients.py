"""Who is the same patient is found from the data."""

import numpy as np
import pandas as pd
import pytest

import latentsig
from benchmarks import simulate

TWO = {"outcome": "status", "levels": "control,case", "quiet": True}


def frames(values, cases, **columns):
    ids = [f"S{i:03}" for i in range(len(values))]
    matrix = pd.DataFrame(values.T, [f"g{i}" for i in range(values.shape[1])], ids)
    return matrix, pd.DataFrame({"sample": ids, "status": np.where(cases, "case", "control"), **columns})


def animals(count, each, correlation=0.2, seed=0):
    """Noise on which five factors act, and each sample's animal."""
    random = np.random.default_rng(seed)
    animal = np.repeat(np.arange(count), each)
    values = random.normal(size=(len(animal), 600)) + 0.3 * random.normal(size=(len(animal), 5)) @ random.normal(
        size=(5, 600)
    )
    values = (1 - correlation) ** 0.5 * values + 1.2 * correlation**0.5 * random.normal(size=(count, 600))[animal]
    return 8 + values, animal


def patients_in(result):
    return next(text for text in result.decisions if "were used" in text)


@pytest.mark.parametrize(
    ("name", "count", "each", "spell"),
    [
        ("mouse", 20, 3, "M{}".format),
        ("x", 20, 3, int),
        ("tumor", 20, 2, "k{}".format),
        ("pen", 8, 10, "p{}".format),
        ("id2", 6, 4, int),
    ],
)
def test_a_column_of_alike_samples_is_the_unit_whatever_its_name(name, count, each, spell):
    values, animal = animals(count, each)
    matrix, table = frames(values, animal % 2, **{name: [spell(number + 1) for number in animal]})
    found, stated = (latentsig.differential(matrix, table, **TWO, group=group) for group in (None, name))
    assert f'{count * each} samples from {count} patients were used, according to column "{name}"' in patients_in(found)
    pd.testing.assert_frame_equal(found.differential, stated.differential)


def test_animals_are_no_signature(quick):
    values, animal = animals(20, 3)
    matrix, table = frames(values, animal % 2, mouse=animal)
    found = latentsig.discover(matrix, table, **TWO, recipe=quick)
    assert (found.verdict, found.patients) == ("none", 20)
    assert latentsig.discover(matrix, table, **TWO, recipe=quick, group="sample").performance.value > 0.7
    assert latentsig.inspect(matrix, table, quiet=True).patients == 20


def test_a_column_that_merely_repeats_or_measures_something_is_no_unit():
    random = np.random.default_rng(0)
    values, animal = animals(90, 1)
    amount = random.integers(20, 50, 90)
    values += 0.15 * np.outer(amount - 35, random.normal(size=600))
    matrix, table = frames(values, animal % 2, weight=amount, shelf=[f"r{i // 3}" for i in range(90)])
    assert "each as a different patient" in patients_in(latentsig.differential(matrix, table, **TWO))


def lanes(each, libraries=8):
    random = np.random.default_rng(each)
    means = np.exp2(random.uniform(3, 9, 800) + random.normal(0, 0.25, (libraries, 800)))
    library = np.repeat(np.arange(libraries), each)
    return random.poisson(means[library] * random.uniform(0.3, 2, (len(library), 1))), library


@pytest.mark.parametrize("each", [2, 4, 8, 30])
def test_lanes_are_one_library_however_many(each):
    counts, library = lanes(each)
    found = latentsig.differential(*frames(counts, library % 2), **TWO)
    assert f"{8 * each} samples from 8 patients" in patients_in(found)
    assert found.summary["significant"] == 0


@pytest.mark.parametrize("each", [2, 7])
def test_repeated_arrays_are_one_patient(each):
    values, animal = animals(8, each, correlation=0.9)
    assert "from 8 patients" in patients_in(latentsig.differential(*frames(values, animal % 2), **TWO))


def test_counts_with_no_biological_variation_are_not_all_one_library():
    counts = np.random.default_rng(0).poisson(np.linspace(20, 500, 400), (12, 400))
    assert "each as a different" in patients_in(latentsig.differential(*frames(counts, np.arange(12) % 2), **TWO))


def test_a_stated_group_is_never_overruled():
    counts, library = lanes(4)
    found = latentsig.differential(*frames(counts, library % 2), **TWO, group="sample")
    assert "32 samples were used, each as a different patient" in patients_in(found)
    assert "24 pairs of samples are nearly identical" in found.cautions[0]


@pytest.mark.parametrize("normals", [2, 3, 6])
def test_a_tight_small_class_is_not_a_set_of_copies(normals):
    values, _ = animals(40 + normals, 1)
    values[:normals] = 8 + 2 * np.random.default_rng(1).normal(size=600) + 0.2 * (values[:normals] - 8)
    found = latentsig.differential(*frames(values, np.arange(len(values)) >= normals), **TWO)
    assert "each as a different patient" in patients_in(found)


def test_one_duplicate_in_a_cohort_is_found():
    values, _ = animals(30, 1)
    values[7] = values[3] + np.random.default_rng(0).normal(0, 0.2, 600)
    found = latentsig.inspect(*frames(values, np.arange(30) % 2), quiet=True)
    assert found.near_duplicates.to_numpy().tolist() == [["S003", "S007"]]


def test_too_few_units_are_refused_with_how_they_were_counted(quick):
    values, animal = animals(6, 4)
    with pytest.raises(
        latentsig.InputError, match=r'needs 4 patients.*24 samples from 6 patients, according to column "rat"'
    ):
        latentsig.discover(*frames(values, animal % 2, rat=animal + 1), **TWO, recipe=quick)


def test_screening_honours_the_recipes_filter():
    counts = np.zeros((40, 120))
    for gene in range(120):
        counts[[gene % 40, (gene + 1) % 40], gene] = 50 + gene
    recipe = latentsig.load_recipe().changed({"preprocess.min_expressed": 0.01})
    found = latentsig.differential(*frames(counts, np.arange(40) % 2), **TWO, recipe=recipe)
    assert len(found.differential) == 120


def test_a_patients_samples_count_once_in_every_figure(quick):
    matrix, table = simulate.cohort(40)
    again = (matrix.iloc[:, :15] + np.random.default_rng(0).normal(0, 1, (300, 15))).add_suffix("b")
    table = table.assign(patient=table["sample"])
    both = pd.concat([table, table.head(15).assign(sample=again.columns)], ignore_index=True)
    found = latentsig.discover(matrix.join(again), both, outcome="days", event="died", recipe=quick, quiet=True)
    assert f"55 (by patient, {table['died'].sum()} events)" in repr(found)
    assert sum(int(curve.name.split("(")[1][:-1]) for curve in found.diagnostics.curves) == 40

    from latentsig.stats.metrics import concordance

    rows = found.predictions.assign(patient=found.predictions["sample"].str[:6])
    patients = rows.groupby(["repeat", "fold", "patient"])[["observed", "event", "score"]].mean()
    by_fold = [
        concordance(fold["observed"].to_numpy(), fold["event"].to_numpy() == 1, fold["score"].to_numpy())
        for _, fold in patients.groupby(["repeat", "fold"])
    ]
    assert found.performance.value == pytest.approx(np.mean(by_fold))
