import numpy as np
import pytest

from latentsig import load_recipe
from latentsig.preprocess.normalise import fit_and_normalise, normalise

SETTINGS = load_recipe().preprocess


@pytest.fixture
def counts(reference):
    return reference("counts").set_index("gene").T.to_numpy(np.float32).copy()


@pytest.mark.parametrize("recipe", ["default", "published"])
@pytest.mark.parametrize("scale", ["counts", "linear", "log"])
def test_a_sample_is_treated_alone_as_it_was_in_training(counts, scale, recipe):
    counts[3, :7] = np.nan
    counts[:, 20] = 5
    batches = np.arange(24) % 2
    fitted, x = fit_and_normalise(counts, np.arange(24), scale, load_recipe(recipe).preprocess, batches)
    assert np.isfinite(x).all() and 20 not in fitted.kept
    np.testing.assert_allclose(normalise(fitted, counts, np.array([3]), batches)[0], x[3], atol=1e-5)


def test_the_unit_of_linear_values_changes_nothing(counts):
    first, second = (fit_and_normalise(counts * unit, np.arange(24), "linear", SETTINGS)[1] for unit in (1, 1e-3))
    np.testing.assert_allclose(first, second, atol=1e-4)


def test_batch_means_are_removed_but_an_unseen_batch_is_left(counts):
    logs = np.log2(counts + 1)
    batches = np.repeat([0, 1, 2], 8)
    logs[8:] += 3
    fitted, x = fit_and_normalise(logs, np.arange(16), "log", SETTINGS, batches)
    np.testing.assert_allclose(x[:8].mean(axis=0), x[8:].mean(axis=0), atol=1e-4)
    np.testing.assert_array_equal(
        normalise(fitted, logs, np.arange(16, 24), batches), normalise(fitted, logs, np.arange(16, 24))
    )
