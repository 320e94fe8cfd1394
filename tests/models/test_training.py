from dataclasses import replace

import numpy as np

from latentsig import InputError, load_recipe
from latentsig.core.arrays import LazyRows
from latentsig.models.backend import find_device
from latentsig.models.dae import dense_job
from latentsig.models.training import train, train_together

TANH = load_recipe().changed({"autoencoder.activation": "tanh"})
RANDOM = np.random.default_rng(0)
FACTOR = RANDOM.normal(size=64)
DATA = (np.outer(FACTOR, RANDOM.normal(size=100)) + 0.5 * RANDOM.normal(size=(64, 100))).astype(np.float32)


def test_batched_training_agrees_with_one_at_a_time():
    settings = TANH.autoencoder
    jobs = [dense_job(DATA[:n], settings, n, DATA[60:]) for n in (57, 58, 59, 30)]
    for job, batched in zip(jobs, train_together(jobs, "cpu"), strict=True):
        alone = train(job)
        np.testing.assert_allclose(batched.params[0], alone.params[0], atol=1e-3)
        assert (alone.curves[-1] < 0.5 * alone.curves[0]).all()


def test_streamed_chunks_continue_one_optimisation(monkeypatch):
    monkeypatch.setattr("latentsig.models.training._STREAMED_CELLS", 3200)
    changes = {"corruption": 0, "training.batch": 16, "training.shuffle": False, "training.epochs": 5}
    job = dense_job(DATA, TANH.changed({f"autoencoder.{k}": v for k, v in changes.items()}).autoencoder, 0)
    asked = []

    def read(rows):
        asked.append(len(rows))
        return DATA[rows]

    streamed = train(replace(job, data=LazyRows(DATA.shape, read)))
    np.testing.assert_allclose(streamed.params[0], train(job).params[0], atol=1e-4)
    assert max(asked) == 32


def test_a_gpu_agrees_with_the_cpu_or_is_refused_with_the_remedy():
    job = dense_job(DATA, TANH.autoencoder, 0)
    try:
        find_device("gpu")
    except InputError as error:
        assert "latentsig[cuda]" in str(error)
    else:
        np.testing.assert_allclose(train(job, "gpu").params[0], train(job).params[0], atol=1e-3)
