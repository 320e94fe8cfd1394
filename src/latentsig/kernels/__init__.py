"""Serial Numba loops that release the interpreter lock."""
