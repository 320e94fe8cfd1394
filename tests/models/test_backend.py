import os
import subprocess
import sys

import jax
import numpy as np
import pytest
from jaxlib import xla_client

import latentsig
from latentsig import InputError
from latentsig.core.parallel import within
from latentsig.models import backend
from latentsig.models.dae import dense_job
from latentsig.models.training import train

# The factory stands for a GPU's: JAX starts all of its backends together.
SCRIPT = """
import multiprocessing, sys, warnings
import jax, jax.extend.backend, latentsig

started = []
jax.extend.backend.register_backend_factory("card", lambda: started.append("card"))

def discover():
    dense = latentsig.load_recipe("quick.toml").changed({"autoencoder.activation": "tanh"})
    latentsig.discover("expr.tsv", "samples.csv", outcome="status", recipe=dense, repeats=1, quiet=True)

def in_child():
    try:
        discover()
    except latentsig.InputError as error:
        print("spawn" in str(error), flush=True)

discover()
print(started, flush=True)
child = multiprocessing.get_context("fork").Process(target=in_child)
child.start()
child.join(60)
child.kill()
print(int(jax.numpy.arange(4).sum()), started)
discover()
"""


@pytest.fixture(scope="module")
def printed(files):
    done = subprocess.run([sys.executable, "-c", SCRIPT], cwd=files, stdout=subprocess.PIPE, text=True, check=True)
    return done.stdout.splitlines()


def test_the_cpu_starts_no_other_backend_and_leaves_them_to_the_user(printed):
    assert printed[0] == "[]"
    assert printed[-1] == "6 ['card']"


def test_a_forked_child_is_told_to_spawn(printed):
    assert printed[1] == "True"


@pytest.mark.parametrize(("option", "value"), [("device", "cuda"), ("scheduler", "nonsense://127.0.0.1")])
def test_where_to_run_is_checked_before_anything_is_read(option, value):
    with pytest.raises(InputError, match=f"--{option}"):
        latentsig.discover("absent.tsv", outcome="status", **{option: value})


def test_the_thread_limit_sizes_xlas_pool_and_changes_no_weight(monkeypatch):
    sizes = []
    make_client = xla_client.make_cpu_client
    monkeypatch.setattr(xla_client, "make_cpu_client", lambda: sizes.append(os.environ["PJRT_NPROC"]) or make_client())
    recipe = latentsig.load_recipe().changed({"autoencoder.activation": "tanh", "autoencoder.training.epochs": 2})
    job = dense_job(np.random.default_rng(0).normal(size=(600, 3000)).astype(np.float32), recipe.autoencoder, 0)
    backend._cpu.cache_clear()
    weights = []
    for threads in (1, 16):
        with within(threads):
            weights.append(jax.tree.leaves(train(job).params))
    assert sizes == ["1", "16"]
    assert "PJRT_NPROC" not in os.environ
    np.testing.assert_equal(*weights)
