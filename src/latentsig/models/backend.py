"""Starting JAX: which device, and where compiled programs are kept."""

import os
import threading
from functools import cache
from typing import Any

import jax
import platformdirs

from latentsig.core.errors import InputError, choose

_STARTING = threading.Lock()


@cache
def _start() -> None:
    if jax.config.values["jax_compilation_cache_dir"] is None:
        folder = platformdirs.user_cache_path("latentsig") / "jax"
        if os.access(next(path for path in (folder, *folder.parents) if path.exists()), os.W_OK):
            jax.config.update("jax_compilation_cache_dir", str(folder))
            jax.config.update("jax_persistent_cache_min_compile_time_secs", 0)


def find_device(name: str) -> Any:
    """The first JAX device of kind `cpu` or `gpu`."""
    choose("--device", name, ("cpu", "gpu"))
    with _STARTING:
        _start()
        try:
            return jax.devices(name)[0]
        except RuntimeError:
            raise InputError(
                "--device gpu: JAX finds no GPU. Install latentsig[cuda] on a machine with one, or use --device cpu."
            ) from None
