"""The decorators that compile kernels.

Numba fingerprints only a kernel's own file. Keep compiled callees and constants beside their caller, and touch every
kernel file when the options here change, or `draws` or `lanes`, which the forest's kernels share.
"""

import warnings
from collections.abc import Callable
from functools import cache, partial
from typing import Any

import numba


@cache
def _warn_once() -> None:
    warnings.warn(
        "There is no writable folder for compiled code, so every run has to compile it again. Set NUMBA_CACHE_DIR.",
        stacklevel=1,
    )


_jit = partial(numba.njit, nogil=True, error_model="numpy", no_cfunc_wrapper=True)


def _compile(function: Callable[..., Any], **options: Any) -> Callable[..., Any]:
    try:
        return _jit(cache=True, **options)(function)
    except RuntimeError:
        _warn_once()
        return _jit(**options)(function)


kernel = _compile

# For kernels that make no array of their own. Numba then counts no references, which in a small tree is a sixth of the
# work. The option is private to Numba, whose version therefore has an upper bound.
in_place = partial(_compile, _nrt=False)

# For helpers in hot loops, which make no array either. They are cached as part of their callers. Python cannot call
# them, since the wrappers for that would take longer to compile than they do.
inlined: Callable[..., Any] = _jit(_nrt=False, forceinline=True, no_cpython_wrapper=True)

# Lets sums vectorise. The order of a sum then depends on the processor, never on the thread count.
vector_kernel = partial(_compile, fastmath={"reassoc", "contract"})
