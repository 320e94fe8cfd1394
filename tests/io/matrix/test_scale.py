"""Scale, stray cells and the level of samples."""

import numpy as np
import pandas as pd
import pytest

import latentsig
from benchmarks import simulate
from latentsig import InputError
from latentsig.core.arrays import sample_rows
from latentsig.io.cohorts import read_cohort
from tests.io.matrix.forms import COUNTS

TWO = {"outcome": "status", "levels": "control,case", "quiet": True}
IDS = [f"S{i:02}" for i in range(30)]
CASES = np.arange(30) % 2 == 1
TABLE = pd.DataFrame({"sample": IDS, "status": np.where(CASES, "case", "control")})


def logs(genes=600, low=4, high=12):
    """The first five genes are four times as high in cases."""
    random = np.random.default_rng(0)
    values = random.uniform(low, high, (genes, 1)) + random.normal(0, 0.3, (genes, 30))
    values[:5] = random.normal((low + high) / 2, 0.3, (5, 30)) + 2 * CASES
    return pd.DataFrame(values, [f"g{i:04}" for i in range(genes)], IDS)


def changes(matrix, **options):
    found = latentsig.differential(matrix, TABLE, **TWO, **options)
    return found, found.differential.set_index("gene").sort_index()


@pytest.mark.parametrize("value", [999, -999, 85.2, 1e5])
def test_a_stray_cell_is_named_and_changes_nothing_else(value):
    stray = logs()
    stray.iloc[7, 3] = value
    blank = logs()
    blank.iloc[7, 3] = np.nan
    found, table = changes(stray)
    pd.testing.assert_frame_equal(table, changes(blank)[1])
    assert found.cautions == [
        f"These cells lie far outside all others, and are treated as missing: {value:g} (g0007 in S03)."
    ]


def test_a_sample_on_another_scale_is_refused(journal):
    with pytest.raises(InputError, match="sample S04 reaches"):
        read_cohort(logs().assign(S04=lambda frame: 2 ** frame["S04"]), None, journal)


def weakest_missing(matrix, fill):
    return matrix.mask(matrix < matrix.to_numpy().min() + 3, fill)


@pytest.mark.parametrize(
    ("matrix", "scale"),
    [
        (logs(1200, 18, 34), "log"),
        (weakest_missing(logs(96, 18, 34), np.nan), "log"),
        (weakest_missing(logs(96, 18, 34), 0), "log"),
        ((2 ** weakest_missing(logs(600, 18, 30), -np.inf)).round(), "linear"),
        (2 ** logs() / 3.7, "linear"),
        (2 ** logs(600, -9, 2).add(np.random.default_rng(1).normal(0, 0.6, (600, 30))), "linear"),
        (40 - weakest_missing(logs(96, 3, 20), np.nan), "ct"),
        (40 - weakest_missing(logs(96, 3, 20), 0), "ct"),
    ],
)
def test_fold_changes_are_right_on_every_scale(matrix, scale):
    found, table = changes(matrix)
    assert found.scale == scale
    assert table["log2fc"].iloc[:3].mean() == pytest.approx(2, rel=0.1)


def test_values_that_could_be_ct_or_logs_need_a_word(write):
    cycles = 40 - logs(96, 4, 16)
    with pytest.raises(InputError, match="--scale ct or --scale log"):
        changes(cycles)
    expected = changes(logs(96, 4, 16))[1]["log2fc"]
    for matrix, options in ((cycles, {"scale": "ct"}), (write("plate_Cq.csv", cycles.to_csv()), {})):
        np.testing.assert_allclose(changes(matrix, **options)[1]["log2fc"], expected, atol=1e-4)
    np.testing.assert_allclose(changes(cycles, scale="log")[1]["log2fc"], -expected, atol=1e-4)


def test_fold_changes_of_normalised_counts_are_those_of_the_counts():
    counts = pd.DataFrame(np.random.default_rng(0).poisson(2 ** logs(600, -1, 12)), logs().index, IDS)
    raw = changes(counts)[1]
    linear = changes(counts / 1.37)[1]
    expressed = raw.index[counts.loc[raw.index].mean(axis=1) > 20]
    assert np.polyfit(raw["log2fc"][expressed], linear["log2fc"][expressed], 1)[0] == pytest.approx(1, abs=0.05)


@pytest.mark.parametrize("form", [lambda x: x, np.log2, lambda x: np.log2(x + 1), np.log10])
@pytest.mark.parametrize("depth", [2, 1.15])
def test_a_difference_in_level_makes_no_gene_differ(form, depth):
    amounts = 2 ** logs(low=1)
    found, table = changes(form(amounts * np.where(CASES, 1, depth)))
    assert set(table.index[table["q"] <= 0.001]) == set(amounts.index[:5])
    assert any("median-normalised" in text for text in found.decisions)


def test_zeros_stay_zeros_when_logged_samples_are_levelled():
    amounts = 2 ** logs()
    amounts.iloc[300:] = amounts.iloc[300:].where(np.random.default_rng(0).random((300, 30)) < 0.1, 0)
    _, table = changes(np.log2(amounts * np.where(CASES, 1, 3) + 1))
    assert (table["q"] <= 0.01).sum() == 5


def test_low_counts_do_not_differ_by_depth():
    counts = np.random.default_rng(0).poisson(2 ** logs(2000, -3, 9) * np.where(CASES, 1, 0.25))
    _, table = changes(pd.DataFrame(counts, logs(2000).index, IDS))
    assert (table["q"].drop(logs().index[:5], errors="ignore") <= 0.01).sum() <= 1


def test_data_on_one_level_are_left_as_they_are_even_where_many_genes_rise():
    matrix = logs()
    matrix.iloc[:200] += CASES
    expected = matrix.loc[:, CASES].mean(axis=1) - matrix.loc[:, ~CASES].mean(axis=1)
    np.testing.assert_allclose(changes(matrix)[1]["log2fc"], expected, atol=1e-5)


def test_a_signature_is_found_through_a_difference_in_level(cohort, quick):
    matrix, table = cohort
    found = latentsig.discover(
        matrix + 2 * (table["status"] == "case").to_numpy(), table[["sample", "status"]], **TWO, recipe=quick
    )
    assert found.verdict == "signature" and set(found.signature["gene"][:7]) <= set(matrix.index[:10])


def test_alternating_ids_hide_no_class(quick):
    assert 0.45 < (sample_rows(1600, 800) % 2).mean() < 0.55
    matrix, _ = simulate.cohort(1600, 60, effect=0)
    tumour = np.arange(1600) % 2 == 1
    counts = (2**matrix).round().set_axis([f"P{i // 2:03}-{'NT'[i % 2]}" for i in range(1600)], axis=1)
    counts.iloc[:3] *= tumour
    table = pd.DataFrame({"sample": counts.columns, "status": np.where(tumour, "case", "control")})
    found = latentsig.discover(counts, table, **TWO, recipe=quick, repeats=1, random_panels=0)
    assert set(found.signature["gene"][:3]) == set(counts.index[:3]) and not found.confounding.confounded


@pytest.mark.parametrize(
    ("frame", "scale"),
    [
        (COUNTS, "counts"),
        (COUNTS / 7.3, "linear"),
        (np.log2(COUNTS / 7.3 + 1), "log"),
        (np.log2(COUNTS + 1) - 8.5, "log"),
    ],
)
def test_the_scale_is_inferred_and_stated(frame, scale, journal):
    assert read_cohort(frame, None, journal).scale == scale
    assert any(f"taken as {scale}" in note for note in journal.notes)


@pytest.mark.parametrize("asked", [None, "counts"])
def test_xenas_counts_are_never_logged_twice(asked, journal):
    cohort = read_cohort(np.log2(COUNTS + 1).round(6), None, journal, scale=asked)
    assert cohort.scale == "counts"
    np.testing.assert_array_equal(cohort.values, COUNTS.T)
