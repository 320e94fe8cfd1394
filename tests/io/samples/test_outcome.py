"""What an outcome means is read rightly, or refused with the option that decides."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import latentsig
from benchmarks import simulate
from latentsig import InputError
from latentsig.core.journal import Journal
from latentsig.io.samples.columns import Clinical
from latentsig.io.samples.outcome import read_outcome

TIMES = [str(10 * i + 5) for i in range(12)]
FLAGS = list("110100101101")


def clinical(**columns):
    return Clinical(
        "s.csv", pd.DataFrame({name: list(map(str, cells)) for name, cells in columns.items()}, dtype=object), Journal()
    )


@pytest.mark.parametrize("name", ["censorship", "CNSR", "is_alive", "survived", "event_free", "os.cens"])
def test_a_flag_that_may_mark_censoring_needs_its_value(name):
    columns = clinical(t=TIMES, **{name: FLAGS})
    with pytest.raises(InputError, match=f'--event "{name}=0" or --event "{name}=1"'):
        read_outcome(columns, "t", event=name)
    assert list(read_outcome(columns, "t", event=f"{name}=0").event) == [flag == "0" for flag in FLAGS]
    assert f'In "{name}", the event is 0, and censored is 1' in columns.journal.decisions[0]


def test_words_say_which_is_the_event_under_any_name():
    words = ["Dead" if flag == "1" else "alive" for flag in FLAGS]
    assert list(read_outcome(clinical(t=TIMES, censor=words), "t", event="censor").event) == [f == "1" for f in FLAGS]


def test_a_flag_that_the_rest_of_the_table_contradicts_is_refused():
    words = ["Alive" if flag == "1" else "Dead" for flag in FLAGS]
    with pytest.raises(InputError, match='"vital" gives as censored'):
        read_outcome(clinical(t=TIMES, flag=FLAGS, vital=words), "t", event="flag")
    with pytest.raises(InputError, match="longest time"):
        read_outcome(
            clinical(t=["999" + "5" if f == "1" else t for t, f in zip(TIMES, FLAGS, strict=True)], flag=FLAGS),
            "t",
            event="flag",
        )


def test_a_time_that_only_the_dead_have_is_refused_until_follow_up_is_added():
    dead = np.arange(30) % 3 == 0
    days = np.arange(30) * 7 + 3
    columns = clinical(death=np.where(dead, days, ""), last_contact=np.where(dead, "", days), died=dead.astype(int))
    with pytest.raises(
        InputError, match=r'20 of the 20 censored samples have no "death".*--outcome "death\|last_contact"'
    ):
        read_outcome(columns, "death", event="died")
    assert list(read_outcome(columns, "death|last_contact", event="died").values) == list(days)


def test_a_covariate_that_one_level_lacks_is_refused(cohort):
    matrix, table = cohort
    table = table.assign(size=table["age"].where((table["status"] == "case") | (table.index % 5 == 0)))
    with pytest.raises(InputError, match=r'"size" is missing for .* samples of control'):
        latentsig.differential(matrix, table, outcome="status", covariates="size")


@pytest.mark.parametrize("codes", [[-999], [999, 999], [-9], [-1, -1, -1], [9999, 9998], [0, 0, 0], [-7, -7, -7, -8]])
def test_codes_for_missing_are_refused_by_value_and_can_be_declared(codes):
    measured = np.linspace(20, 45, 30).round(1).tolist()
    columns = clinical(bmi=measured + codes)
    with pytest.raises(InputError, match=f"--missing={','.join(map(str, sorted(set(codes))))};"):
        read_outcome(columns, "bmi")
    declared = read_outcome(replace(columns, missing=tuple(map(str, codes))), "bmi")
    assert list(declared.values[declared.known]) == measured
    assert len(read_outcome(replace(columns, missing=("none",)), "bmi").known) == 30 + len(codes)


@pytest.mark.parametrize(
    "values",
    [
        np.exp(np.linspace(0, 12, 30)).round(),
        np.arange(-5, 25),
        [0] * 9 + list(range(5, 80, 4)),
        [*range(60, 100, 3)],
        range(10),
    ],
)
def test_skewed_negative_or_zero_heavy_measurements_are_no_codes(values):
    assert list(read_outcome(clinical(y=values), "y").values) == list(values)


def test_a_grade_of_9_is_refused():
    with pytest.raises(InputError, match="--missing=9"):
        read_outcome(clinical(y=[0, 1, 2, 9] * 4), "y")


@pytest.mark.parametrize("levels", [("-", "+"), ("-", "+", "++"), ("ER-", "ER+"), ("0", "1+", "2+")])
def test_minus_is_a_level_beside_plus(levels):
    found = read_outcome(clinical(y=[*levels[::-1], "NA"]), "y")
    assert (found.levels, len(found.known)) == (levels, len(levels))
    assert read_outcome(clinical(y=["a", "b", "-"]), "y").levels == ("a", "b")


def test_an_order_that_the_names_deny_needs_a_kind(cohort):
    columns = clinical(y=["mild", "moderate", "severe"])
    with pytest.raises(InputError, match=r"names say mild, moderate, severe.*--kind ordered"):
        read_outcome(columns, "y", "moderate,mild,severe")
    assert list(read_outcome(columns, "y", "moderate,mild,severe", kind="ordered").values) == [1, 0, 2]
    assert read_outcome(columns, "y", "severe,moderate,mild").kind == "ordered"
    with pytest.raises(InputError, match="--kind ordered"):
        latentsig.trend(*cohort, stage="stage", levels="normal,II,I,III")


@pytest.fixture(scope="module")
def tcga():
    """Forty tumours, and normal tissue from fifteen of those patients."""
    matrix, table = simulate.cohort(55)
    patients = [f"TCGA-AA-{i:04}" for i in range(40)]
    matrix.columns = [f"{patient}-01" for patient in patients] + [f"{patient}-11" for patient in patients[:15]]
    return matrix, table.head(40).assign(sample=patients)[["sample", "status", "days", "died"]]


def test_normal_tissue_takes_no_part_in_an_outcome_of_the_patient(tcga, quick):
    found, tumours = (
        latentsig.discover(*tcga, outcome="days", event="died", recipe=quick, where=where, quiet=True)
        for where in (None, "tcga_tissue=tumor")
    )
    pd.testing.assert_frame_equal(found.predictions, tumours.predictions)
    assert "Left out 15 sample(s) of normal tissue" in repr(found)
    for options, samples in (({}, 40), ({"where": "tcga_tissue=normal|tumor"}, 55), ({"outcome": "tcga_tissue"}, 55)):
        assert (
            len(latentsig.differential(*tcga, **{"outcome": "status"} | options, quiet=True).outcome.values) == samples
        )


def test_survival_is_worded_as_risk(cohort, quick):
    found = latentsig.discover(*cohort, outcome="days", event="died", recipe=quick, quiet=True)
    top = found.signature.head(5)
    assert list(top["direction"]) == ["lower risk" if int(gene[-1]) % 2 else "higher risk" for gene in top["gene"]]
    strongest = found.biology.associated.associations.iloc[0]
    drawn = found.biology.associated.traits[0]
    assert strongest["trait"] == drawn.name == "risk (days)"
    assert strongest["statistic"] == pytest.approx(
        found.biology.units[strongest["unit"]].corr(pd.Series(drawn.values, found.biology.units.index), "spearman")
    )


def test_the_selector_takes_whole_ages_as_numbers(cohort, quick):
    x, age = cohort[0].T, (60 + 10 * cohort[1]["score"]).round().astype(int)
    chosen = {
        kind: list(latentsig.SignatureSelector(10, kind=kind, recipe=quick, random_state=0).fit(x, age).genes_)
        for kind in (None, "continuous", "classes")
    }
    assert chosen[None] == chosen["continuous"] != chosen["classes"]
    assert len(set(chosen[None]) & set(range(10))) >= 9
