from dataclasses import replace

import jax
import numpy as np
from scipy.special import expit

from latentsig import InputError, load_recipe
from latentsig.core.arrays import LazyRows
from latentsig.models.backend import find_device
from latentsig.models.dae import Denoiser, denoiser_job
from latentsig.models.training import epoch_count, train, train_together
from latentsig.models.vae import COLLAPSED_BELOW, vae_job, vae_posterior

RANDOM = np.random.default_rng(0)
FACTOR = RANDOM.normal(size=64)
DATA = (np.outer(FACTOR, RANDOM.normal(size=100)) + 0.5 * RANDOM.normal(size=(64, 100))).astype(np.float32)


def papers_gradients(weights, bias, decoder_bias, x, corrupted):
    y = expit(weights @ corrupted + bias)
    z = expit(weights.T @ y + decoder_bias)
    back = weights @ (z - x) * y * (1 - y)
    return np.outer(y, z - x) + np.outer(back, corrupted), back, z - x


def test_gradients_equal_the_papers_three_formulas():
    params = [RANDOM.normal(size=shape).astype(np.float32) for shape in ((5, 12), 5, 12)]
    x, draws = RANDOM.random((1, 12), np.float32), RANDOM.random((2, 1, 12), np.float32)
    model = Denoiser("sigmoid", "cross_entropy", True, "uniform")
    ours = model.gradient(params, x, np.ones(1), np.ones(12), (0.4, 1.0), lambda shape, stream=0: draws[stream])
    corrupted = np.where(draws[0] < 0.4, draws[1], x)[0]
    assert 0 < (corrupted != x[0]).sum() < 12
    for found, expected in zip(ours, papers_gradients(*params, x[0], corrupted), strict=True):
        np.testing.assert_allclose(found, expected, atol=1e-5)


def test_the_published_loop_is_plain_sgd_in_fixed_order():
    x = RANDOM.random((11, 70), np.float32)
    job = denoiser_job(
        x,
        load_recipe("published").changed({"autoencoder.corruption": 0, "autoencoder.training.epochs": 3}).autoencoder,
        0,
    )
    params = job.params[0][:, :70], job.params[1], job.params[2][:70]
    for row in np.tile(x, (3, 1)):
        params = [p - 0.1 / 11 * g for p, g in zip(params, papers_gradients(*params, row, row), strict=True)]
    for found, expected in zip(train(job).params, params, strict=True):
        np.testing.assert_allclose(found[..., : expected.shape[-1]], expected, atol=1e-5)


def test_the_default_gradient_is_that_of_its_loss():
    job = denoiser_job(DATA[:, :64], load_recipe().autoencoder, 0)
    given = DATA[:, :64], np.ones(64), (0.0, 0.05)
    ours = job.model.gradient(job.params, given[0], np.full(64, 1 / 64), *given[1:], lambda shape: np.ones(shape))
    expected = jax.grad(lambda params: job.model.losses(params, *given).mean())(job.params)
    np.testing.assert_allclose(ours[0], expected[0], atol=1e-5)


def test_batched_training_agrees_with_one_at_a_time():
    settings = load_recipe().autoencoder
    jobs = [denoiser_job(DATA[:n], settings, n, DATA[60:]) for n in (57, 58, 59, 30)]
    for job, batched in zip(jobs, train_together(jobs, "cpu"), strict=True):
        alone = train(job)
        np.testing.assert_allclose(batched.params[0], alone.params[0], atol=1e-3)
        assert (alone.curves[-1] < 0.5 * alone.curves[0]).all()


def test_streamed_chunks_continue_one_optimisation(monkeypatch):
    monkeypatch.setattr("latentsig.models.training._STREAMED_CELLS", 3200)
    changes = {"corruption": 0, "training.batch": 16, "training.shuffle": False, "training.epochs": 5}
    job, asked = (
        denoiser_job(DATA, load_recipe().changed({f"autoencoder.{k}": v for k, v in changes.items()}).autoencoder, 0),
        [],
    )
    streamed = train(replace(job, data=LazyRows(DATA.shape, lambda rows: asked.append(len(rows)) or DATA[rows])))
    np.testing.assert_allclose(streamed.params[0], train(job).params[0], atol=1e-4)
    assert max(asked) == 32


def test_the_vae_finds_a_factor_without_collapsing():
    settings = load_recipe().vae
    job = vae_job(DATA, settings, 0)
    mean, _, divergence = vae_posterior(job, train(job), DATA)
    assert abs(np.corrcoef(mean[:, 0], FACTOR)[0, 1]) > 0.8
    assert divergence.mean() > 5 * COLLAPSED_BELOW
    assert (epoch_count(64, settings.training), epoch_count(5000, settings.training)) == (500, 20)


def test_a_gpu_agrees_with_the_cpu_or_is_refused_with_the_remedy():
    job = denoiser_job(DATA, load_recipe().autoencoder, 0)
    try:
        find_device("gpu")
    except InputError as error:
        assert "latentsig[cuda]" in str(error)
    else:
        np.testing.assert_allclose(train(job, "gpu").params[0], train(job).params[0], atol=1e-3)
