import pytest

from latentsig.kernels import compile as compiling


def test_without_a_place_to_cache_a_kernel_still_compiles():
    scope = {}
    exec("def double(x): return 2 * x", scope)  # Numba cannot cache a function that has no file.
    with pytest.warns(UserWarning, match="NUMBA_CACHE_DIR"):
        assert compiling.kernel(scope["double"])(4) == 8
