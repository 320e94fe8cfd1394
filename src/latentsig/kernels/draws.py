"""Random draws that the forest's kernels share. After an edit, touch the files that call these: see `compile`."""

from typing import Any

from numba import float32, uint64
from numpy.typing import NDArray

from latentsig.kernels.compile import inlined

Array = NDArray[Any]


@inlined
def below(state: Any, bound: int) -> tuple[Any, Any]:
    """Advance a SplitMix64 generator (Steele et al. 2014); return its state and a draw below `bound`."""
    state += uint64(0x9E3779B97F4A7C15)
    z = (state ^ (state >> uint64(30))) * uint64(0xBF58476D1CE4E5B9)
    z = (z ^ (z >> uint64(27))) * uint64(0x94D049BB133111EB)
    return state, ((z >> uint64(32)) * uint64(bound)) >> uint64(32)


@inlined
def draw_bag(state: Any, draws: int, weight: Array) -> Any:
    """A bootstrap sample, as each sample's weight. Returns the generator's state."""
    for sample in range(len(weight)):
        weight[sample] = 0
    for _ in range(draws):
        state, sample = below(state, len(weight))
        weight[sample] += 1
    return state


@inlined
def shuffle_part(state: Any, pool: Array, start: int, stop: int) -> Any:
    """Fill `pool[start:stop]` with draws from `pool[start:]`, without replacement. Returns the generator's state."""
    for place in range(start, stop):
        state, pick = below(state, len(pool) - place)
        here = uint64(place)
        pick += here
        pool[pick], pool[here] = pool[here], pool[pick]
    return state


@inlined
def midway(low: Any, high: Any) -> Any:
    """The threshold between two values. Between adjacent floats, the middle may round up to the higher one."""
    middle = low + (high - low) * float32(0.5)
    return middle if middle < high else low
