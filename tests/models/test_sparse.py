from dataclasses import replace

import jax
import numpy as np
import pytest

from benchmarks import simulate
from latentsig import load_recipe
from latentsig.analysis.programs.denoisers import denoiser_encoder, denoiser_job
from latentsig.core.arrays import LazyRows
from latentsig.models.backend import find_device
from latentsig.models.encoding import encode
from latentsig.models.sparse import newton_step, thresholded, train_sparse
from latentsig.stats.basics import correlation
from latentsig.stats.structure import components_above_noise, principal_axes, varimax

SETTINGS = load_recipe().autoencoder
MATRIX, MEMBERS, ACTIVITIES = simulate.programs(90, 400, (50, 30, 20))
DATA = MATRIX.to_numpy(np.float32).T


def test_a_whole_step_reaches_the_minimum_of_the_decoders_loss():
    random = np.random.default_rng(0)
    x = random.normal(size=(30, 12))
    weights = random.normal(size=(12, 3))
    seen = random.random(x.shape) > 0.3
    cut = np.minimum(1.1 * np.sqrt((weights**2).mean(axis=0)), np.abs(weights).max(axis=0) / 2)
    sparse = np.sign(weights) * np.maximum(np.abs(weights) - cut, 0)
    sparse /= np.linalg.norm(sparse, axis=0)
    codes = (x * seen) @ sparse @ np.linalg.inv(sparse.T @ sparse + 0.01 * np.eye(3))
    codes /= np.sqrt((codes**2).mean(axis=0))
    gradient = jax.grad(lambda w: ((x - codes @ w.T) ** 2).sum() / len(x) + 0.4 * (w**2).sum())
    assert np.abs(gradient(weights)).max() > 1
    assert np.abs(gradient(newton_step(weights, x, seen, 1.1, 0.4, 1.0))).max() < 1e-5
    assert thresholded(weights, 1.1) == pytest.approx(sparse)


def test_a_unit_reads_little_but_its_own_program():
    job = denoiser_job(DATA, SETTINGS, 0)
    encoder, weights = denoiser_encoder(job, train_sparse(job), "linear")
    r = np.abs(correlation(ACTIVITIES.to_numpy(), encode(encoder, DATA)))
    assert r.max(axis=1).min() > 0.95 and np.abs(encode(encoder, DATA).mean(axis=0)).max() < 1e-3
    for members, unit in zip(MEMBERS, r.argmax(axis=1), strict=True):
        assert set(MATRIX.index[np.argsort(-np.abs(weights[:, unit]))[: len(members)]]) == set(members)
        assert (thresholded(weights, SETTINGS.sparse.threshold)[:, unit] != 0).sum() <= 1.2 * len(members)


def test_the_program_for_a_gpu_agrees_with_numpy():
    job = denoiser_job(DATA, SETTINGS, 0)
    np.testing.assert_allclose(
        train_sparse(job, find_device("cpu")).params[:, :3], train_sparse(job).params[:, :3], atol=1e-3
    )


def test_streamed_data_are_read_a_batch_at_a_time_to_the_same_end():
    job = denoiser_job(DATA, load_recipe().changed({"autoencoder.sparse.batch": 45}).autoencoder, 0)
    asked = []

    def read(rows):
        asked.append(len(rows))
        return DATA[rows]

    streamed = train_sparse(replace(job, data=LazyRows(DATA.shape, read)))
    assert max(asked) == 45 and np.array_equal(streamed.params, train_sparse(job).params)


def test_varimax_undoes_a_rotation():
    simple = np.kron(np.eye(3), np.ones((20, 1)))
    rotation = np.linalg.qr(np.random.default_rng(0).normal(size=(3, 3)))[0]
    assert np.abs(correlation(simple, varimax(simple @ rotation, 200))).max(axis=1) == pytest.approx(1, abs=1e-3)


@pytest.mark.parametrize(("samples", "genes", "count"), [(60, 900, 0), (60, 900, 4), (400, 200, 2)])
def test_components_are_counted_against_noise(samples, genes, count):
    x = simulate.programs(samples, genes, (40,) * count)[0].to_numpy().T
    assert components_above_noise(principal_axes(x, samples)[1], samples, genes) == count
