import json
import zipfile
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import latentsig
from latentsig import InputError, load_signature, save_signature

FIXTURES = Path(__file__).parents[2] / "fixtures"


@pytest.fixture
def saved(discovered, tmp_path):
    save_signature(discovered.model, tmp_path / "model.sig")
    return tmp_path / "model.sig"


def rewrite(path, change):
    with zipfile.ZipFile(path) as archive:
        members = {name: change(name, archive.read(name)) for name in archive.namelist()}
    with zipfile.ZipFile(path, "w") as archive:
        for name, data in members.items():
            archive.writestr(name, data)


@pytest.mark.parametrize("name", ["discover", "trend"])
def test_version_1_files_give_the_scores_that_they_gave(name):
    scores = latentsig.predict(FIXTURES / f"v1_{name}.sig", FIXTURES / "v1_samples.tsv").scores
    np.testing.assert_allclose(scores["score"], pd.read_csv(FIXTURES / "v1_scores.tsv", sep="\t")[name], atol=1e-4)


@pytest.mark.parametrize("name", ["discover", "survival"])
@pytest.mark.parametrize("score", [None, "formula"])
def test_version_2_files_give_the_scores_that_they_gave(name, score):
    scores = latentsig.predict(FIXTURES / f"v2_{name}.sig", FIXTURES / "v2_samples.tsv", score=score).scores
    saved = pd.read_csv(FIXTURES / "v2_scores.tsv", sep="\t")
    saved = saved[(saved["file"] == name) & (saved["asked"] == (score or "default"))].dropna(axis=1, how="all")
    columns = saved.columns.drop(["file", "asked"])
    pd.testing.assert_frame_equal(
        scores[columns], saved[columns].reset_index(drop=True), atol=1e-4, check_dtype=False, check_exact=False
    )


def test_a_version_1_file_says_that_it_has_no_formula():
    with pytest.raises(InputError, match="has no formula"):
        latentsig.predict(FIXTURES / "v1_discover.sig", FIXTURES / "v1_samples.tsv", score="formula")


@pytest.mark.parametrize(
    "change", [{"weights": np.ones((20, 1))}, {"places": np.arange(290, 310)}, {"cuts": np.empty(0)}]
)
def test_an_inconsistent_formula_is_refused(change, discovered, saved):
    save_signature(replace(discovered.model, formula=replace(discovered.model.formula, **change)), saved)
    with pytest.raises(InputError, match="formula is inconsistent"):
        load_signature(saved)


def test_saving_and_loading_changes_no_score(discovered, saved, cohort):
    before = latentsig.predict(discovered.model, cohort[0], quiet=True).scores
    after = latentsig.predict(saved, cohort[0], quiet=True).scores
    pd.testing.assert_frame_equal(before, after, check_exact=True)


def test_no_sample_id_or_profile_is_inside(saved, cohort):
    with zipfile.ZipFile(saved) as archive:
        contents = b"".join(archive.read(name) for name in archive.namelist())
    for sample, profile in cohort[0].items():
        assert sample.encode() not in contents and profile.to_numpy(np.float32)[:4].tobytes() not in contents


def test_altered_and_newer_files_are_refused(saved):
    rewrite(saved, lambda name, data: data[:-1] + b"\x01" if name == "linear/weights.npy" else data)
    with pytest.raises(InputError, match="checksums"):
        load_signature(saved)
    rewrite(
        saved,
        lambda name, data: json.dumps(json.loads(data) | {"format_version": 3}) if name == "signature.json" else data,
    )
    with pytest.raises(InputError, match="Upgrade latentsig"):
        load_signature(saved)


@pytest.mark.parametrize(
    ("array", "node", "value"),
    [("left", 0, 10**6), ("left", 1, 0), ("feature", 0, 10), ("roots", 0, 10**6), ("threshold", -1, 0)],
)
def test_a_forest_that_would_leave_its_arrays_or_loop_is_refused_despite_good_checksums(
    array, node, value, discovered, saved
):
    predictor = discovered.model.model
    damaged = getattr(predictor.forest, array).copy()
    damaged[node] = value
    save_signature(
        replace(discovered.model, model=replace(predictor, forest=replace(predictor.forest, **{array: damaged}))), saved
    )
    with pytest.raises(InputError, match="forest is inconsistent"):
        load_signature(saved)


@given(where=st.floats(0, 0.999), byte=st.integers(1, 255), cut=st.booleans())
def test_damage_is_refused_or_harmless(where, byte, cut, write):
    data = bytearray(intact := (FIXTURES / "v1_discover.sig").read_bytes())
    data[int(where * len(data))] ^= byte
    path = write("damaged.sig", intact[: int(where * len(data))] if cut else bytes(data))
    try:
        signature = load_signature(path)
    except InputError:
        return
    np.testing.assert_array_equal(
        signature.model.forest.value, load_signature(FIXTURES / "v1_discover.sig").model.forest.value
    )
