import jax
import numpy as np
from scipy.special import expit

from latentsig import load_recipe
from latentsig.models.dae import Denoiser, dense_job
from latentsig.models.training import train

TANH = load_recipe().changed({"autoencoder.activation": "tanh"})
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
    x = RANDOM.random((1, 12), np.float32)
    draws = RANDOM.random((2, 1, 12), np.float32)
    model = Denoiser("sigmoid", "cross_entropy", True, "uniform")
    ours = model.gradient(params, x, np.ones(1), np.ones(12), (0.4, 1.0), lambda shape, stream=0: draws[stream])
    corrupted = np.where(draws[0] < 0.4, draws[1], x)[0]
    assert 0 < (corrupted != x[0]).sum() < 12
    for found, expected in zip(ours, papers_gradients(*params, x[0], corrupted), strict=True):
        np.testing.assert_allclose(found, expected, atol=1e-5)


def test_the_published_loop_is_plain_sgd_in_fixed_order():
    x = RANDOM.random((11, 70), np.float32)
    job = dense_job(
        x,
        load_recipe("published").changed({"autoencoder.corruption": 0, "autoencoder.training.epochs": 3}).autoencoder,
        0,
    )
    params = job.params[0][:, :70], job.params[1], job.params[2][:70]
    for row in np.tile(x, (3, 1)):
        params = [p - 0.1 / 11 * g for p, g in zip(params, papers_gradients(*params, row, row), strict=True)]
    for found, expected in zip(train(job).params, params, strict=True):
        np.testing.assert_allclose(found[..., : expected.shape[-1]], expected, atol=1e-5)


def test_the_tanh_gradient_is_that_of_its_loss():
    job = dense_job(DATA[:, :64], TANH.autoencoder, 0)
    given = DATA[:, :64], np.ones(64), (0.0, 0.05)
    ours = job.model.gradient(job.params, given[0], np.full(64, 1 / 64), *given[1:], lambda shape: np.ones(shape))
    expected = jax.grad(lambda params: job.model.losses(params, *given).mean())(job.params)
    np.testing.assert_allclose(ours[0], expected[0], atol=1e-5)
