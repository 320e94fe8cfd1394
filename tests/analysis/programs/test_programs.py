"""Units as gene programs: recovered, named, flagged, checked in other patients, and saved."""

import subprocess
import sys

import numpy as np
import pandas as pd
import pytest

import latentsig
from benchmarks import simulate
from latentsig import InputError

MATRIX, MEMBERS, ACTIVITIES = simulate.programs()
SETS = {
    f"HALLMARK_PROCESS_{letter}": members[: len(members) * 2 // 3]
    for letter, members in zip("ABCD", MEMBERS, strict=False)
}
SETS |= {"HALLMARK_UNRELATED": list(MATRIX.index[-60:])}


def unit_of(found, activity):
    return found.unit_summary.set_index("unit").loc[found.units.corrwith(activity).abs().idxmax()]


@pytest.fixture(scope="module")
def embedded():
    return latentsig.embed(MATRIX, pd.DataFrame({"dose": ACTIVITIES[1]}), traits="dose", sets=SETS)


def test_planted_programs_are_recovered_once_each(embedded):
    assert len(embedded.programs.trusted) == len(MEMBERS) and embedded.units.shape[1] < 10
    for number, members in enumerate(MEMBERS):
        row = unit_of(embedded, ACTIVITIES[number])
        assert embedded.units[row.name].corr(ACTIVITIES[number]) > 0.95 and row["recurs"] and not row["flag"]
        assert {int(gene[4:]) % 5 == 4 for gene in row["top_genes"].split(",")} == {False}
        assert set(row["top_genes"].split(",")) | set(row["bottom_genes"].split(",")) <= set(members)
    assert embedded.summary["headline"].startswith("5 gene programs recur")


def test_a_unit_is_named_by_its_pathway_or_else_its_genes(embedded):
    second, last = (unit_of(embedded, ACTIVITIES[number]) for number in (1, 4))
    leading = ", ".join(second["top_genes"].split(",")[:3])
    assert second["name"] == f"Process b ({leading})" and second["traits"].startswith("dose (rho 0.9")
    assert last["name"] == ", ".join(last["top_genes"].split(",")[:3]) and not last["pathways"]
    assert "HALLMARK_UNRELATED" not in set(embedded.tables["unit_pathways"]["set"])
    # Each of its 80 genes shares half of its variance with it.
    assert second["explained"] == pytest.approx(80 * 0.5 / 1500, abs=0.015)


@pytest.mark.parametrize(("samples", "genes", "latent"), [(40, 1000, None), (100, 2000, 25), (200, 50, 20)])
def test_no_unit_of_noise_recurs(samples, genes, latent):
    found = latentsig.embed(simulate.programs(samples, genes, ())[0], latent=latent, sets=SETS)
    assert not found.unit_summary["recurs"].any()
    assert found.summary["headline"].startswith("No gene program recurs")


def test_sex_an_outlier_depth_and_a_batch_are_flagged():
    matrix, members, activities = simulate.programs(100, 800, (60,))
    random = np.random.default_rng(0)
    male, plate = random.integers(2, size=(2, 100))
    gaps = random.uniform(0, 0.3, 100)
    sexed = ["XIST", "RPS4Y1", "DDX3Y", "KDM5D", "EIF1AY", "UTY", "USP9Y", "ZFY", "TXLNGY", "PRKY"]
    matrix = matrix.rename(index=dict(zip(matrix.index[100:110], sexed, strict=True)))
    matrix.iloc[100:110] += 6 * np.outer([-1] + [1] * 9, male).astype(np.float32)
    matrix.iloc[200:260] += 2 * plate.astype(np.float32)
    matrix.iloc[300:360, 7] += 25
    matrix.iloc[400:460] += 15 * gaps.astype(np.float32)
    matrix.iloc[500:] = matrix.iloc[500:].mask(random.random((300, 100)) < gaps)
    sets = {"real": members[0], "on the plate": list(matrix.index[200:260])}
    # Normal scores would keep the stray sample from making a unit.
    recipe = latentsig.load_recipe().changed({"autoencoder.sparse.normal_scores": False})
    found = latentsig.embed(
        matrix, pd.DataFrame({"plate": np.array(["p1", "p2"])[plate]}, matrix.columns), sets=sets, recipe=recipe
    )
    causes = {"sex": male, "batch": plate, "depth": gaps, "outlier": np.arange(100) == 7, "": activities[0]}
    for flag, values in causes.items():
        assert unit_of(found, pd.Series(np.asarray(values, float), matrix.columns))["flag"] == flag
    assert list(found.programs.trusted["name"].str[:4]) == ["Real"]
    assert set(found.tables["unit_pathways"]["set"]) == {"real"}
    assert any(name.startswith("One sample: S00007") for name in found.unit_summary["name"])


def test_saved_units_give_the_same_values_to_a_sample_alone(embedded, tmp_path):
    embedded.save(tmp_path / "units")
    projected = latentsig.predict(tmp_path / "units", MATRIX, out=tmp_path / "again")
    pd.testing.assert_frame_equal(projected.units, embedded.units, atol=1e-3, check_dtype=False)
    alone = latentsig.predict(embedded.saved, MATRIX.iloc[:, 5])
    assert alone.units.to_numpy()[0] == pytest.approx(embedded.units.iloc[5], abs=1e-3)
    assert list(projected.unit_summary["name"]) == list(embedded.unit_summary["name"])
    with pytest.raises(InputError, match="predict no outcome"):
        latentsig.predict(embedded.saved, MATRIX, ACTIVITIES, outcome="0")


def test_projection_allows_for_missing_genes_and_another_platform(embedded):
    first, last = (unit_of(embedded, ACTIVITIES[number]).name for number in (0, 4))
    fewer = latentsig.predict(embedded.saved, MATRIX.drop(MEMBERS[0][:40] + MEMBERS[4][:16])).units
    assert fewer[first].std() == pytest.approx(embedded.units[first].std(), rel=0.1) and fewer[last].isna().all()
    elsewhere = 2 ** MATRIX.add(np.random.default_rng(0).normal(0, 2, len(MATRIX)), axis=0)
    with pytest.raises(InputError, match="--adapt"):
        latentsig.predict(embedded.saved, elsewhere)
    assert latentsig.predict(embedded.saved, elsewhere, adapt=True).units[first].corr(embedded.units[first]) > 0.97


def test_programs_are_counted_by_the_cohorts_that_have_them():
    cohorts = {}
    for number in range(4):
        matrix, _, _ = simulate.programs(50, 600, (60, 60, 60)[: 3 - min(number, 2)], strength=1.3, seed=number)
        cohorts[f"lab{number}"] = 2**matrix if number % 2 else matrix
    found = latentsig.embed(cohorts=cohorts, sets=SETS)
    program = found.unit_summary["top_genes"].map(lambda genes: int(genes[4:9]) // 60)
    strongest = found.unit_summary.assign(program=program).drop_duplicates("program").set_index("program")
    assert list(strongest["found_in"][[0, 1, 2]]) == ["lab0,lab1,lab2,lab3", "lab0,lab1", "lab0"]
    assert list(strongest["cohorts"][[0, 1, 2]]) == [4, 2, 1] and len(found.programs.trusted) == 2
    with pytest.raises(InputError, match="Give --adapt"):
        latentsig.predict(found.saved, cohorts["lab1"])
    again = latentsig.predict(found.saved, cohorts["lab1"], adapt=True).units["H1"]
    assert np.corrcoef(again, found.units["H1"][50:100])[0, 1] > 0.97


def test_discover_says_which_program_the_signature_is(quick):
    samples = pd.DataFrame({"status": np.where(ACTIVITIES[2] > 0, "case", "control")}, MATRIX.columns)
    found = latentsig.discover(MATRIX, samples, outcome="status", recipe=quick, sets=SETS, repeats=1, permutations=0)
    best = found.biology.relevant_programs.iloc[0]
    assert best["name"].startswith("Process c") and best["outcome_statistic"] > 0.8 and best["outcome_q"] < 1e-10
    assert set(best["signature_genes"].split(",")) == set(found.signature["gene"]) & set(MEMBERS[2])
    assert set(found.signature.query("gene in @MEMBERS[2]")["program"]) == {best["unit"]}
    assert "weights" not in found.figures and "unit_by_trait" not in found.figures


def test_the_default_autoencoder_needs_no_jax_on_a_cpu(files):
    script = """
import sys, latentsig
latentsig.discover("expr.tsv", "samples.csv", outcome="status", recipe="quick.toml", repeats=1, quiet=True)
latentsig.embed("expr.tsv")
assert "jax" not in sys.modules
"""
    subprocess.run([sys.executable, "-c", script], cwd=files, check=True)
