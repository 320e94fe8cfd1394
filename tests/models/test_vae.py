import numpy as np

from latentsig import load_recipe
from latentsig.models.jobs import epoch_count
from latentsig.models.training import train
from latentsig.models.vae import COLLAPSED_BELOW, vae_job, vae_posterior

RANDOM = np.random.default_rng(0)
FACTOR = RANDOM.normal(size=64)
DATA = (np.outer(FACTOR, RANDOM.normal(size=100)) + 0.5 * RANDOM.normal(size=(64, 100))).astype(np.float32)


def test_the_vae_finds_a_factor_without_collapsing():
    settings = load_recipe().vae
    job = vae_job(DATA, settings, 0)
    mean, _, divergence = vae_posterior(job, train(job), DATA)
    assert abs(np.corrcoef(mean[:, 0], FACTOR)[0, 1]) > 0.8
    assert divergence.mean() > 5 * COLLAPSED_BELOW
    assert (epoch_count(64, settings.training), epoch_count(5000, settings.training)) == (500, 20)
