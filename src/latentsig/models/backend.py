"""Starting JAX: which device, and where compiled programs are kept."""

import os
import threading
from functools import cache
from typing import Any

import jax
import platformdirs
from jaxlib import xla_client

from latentsig.core.errors import InputError, choose
from latentsig.core.parallel import DEVICES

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
def _cpu() -> Any:
    """A client of our own. `jax.devices("cpu")` would start every backend, and CUDA's takes 75% of a card's memory;
    limiting `jax_platforms` would deny the GPU to the rest of the process."""
    client: Any = xla_client.make_cpu_client()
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
            return _cpu()
        try:
            return jax.devices(name)[0]
        except RuntimeError:
            raise InputError(
                "--device gpu: JAX finds no GPU. Install latentsig[cuda] on a machine with one, or use --device cpu."
            ) from None
