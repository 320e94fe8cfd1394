"""Starting JAX: which device, and where compiled programs are kept."""

import os
import threading
from functools import cache
from typing import Any

import jax
import platformdirs
from jaxlib import xla_client

from latentsig.core.errors import InputError, choose
from latentsig.core.parallel import DEVICES, thread_limit

# XLA sizes a new client's threads by this variable, and has no argument for them.
_POOL_SIZE = "PJRT_NPROC"
_STARTING = threading.Lock()


@cache
def _first_process() -> int:
    return os.getpid()


@cache
def _start() -> None:
    if jax.config.values["jax_compilation_cache_dir"] is None:
        folder = platformdirs.user_cache_path("latentsig") / "jax"
        nearest_existing = next(path for path in (folder, *folder.parents) if path.exists())
        if os.access(nearest_existing, os.W_OK):
            jax.config.update("jax_compilation_cache_dir", str(folder))
            jax.config.update("jax_persistent_cache_min_compile_time_secs", 0)


@cache
def _cpu(threads: int | None) -> Any:
    """A client of our own. `jax.devices("cpu")` would start every backend, and CUDA's takes 75% of a card's memory;
    limiting `jax_platforms` would deny the GPU to the rest of the process."""
    before = os.environ.get(_POOL_SIZE)
    if threads:
        os.environ[_POOL_SIZE] = str(threads)
    try:
        client: Any = xla_client.make_cpu_client()
    finally:
        os.environ.pop(_POOL_SIZE, None)
        if before is not None:
            os.environ[_POOL_SIZE] = before
    return client.devices()[0]


def find_device(name: str) -> Any:
    """The first JAX device of kind `cpu` or `gpu`."""
    choose("--device", name, DEVICES)
    if _first_process() != os.getpid():
        raise InputError(
            "This process was forked from one that had trained an autoencoder, and JAX's threads do not survive a fork."
            ' Start worker processes with multiprocessing.get_context("spawn").'
        )
    with _STARTING:
        _start()
        if name == "cpu":
            return _cpu(thread_limit.get())
        try:
            return jax.devices(name)[0]
        except RuntimeError:
            raise InputError(
                "--device gpu: JAX finds no GPU. Install latentsig[cuda] on a machine with one, or use --device cpu."
            ) from None
