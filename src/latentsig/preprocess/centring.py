"""Telling levels of expression from ratios and z-scores, in which a gene's level means nothing."""

import numpy as np

from latentsig.core.arrays import Array, known_means
from latentsig.core.cohort import is_logged
from latentsig.preprocess.logscale import detection_offset, log_linear

_CENTRED_SPREAD = 2


def plain_logs(values: Array, scale: str) -> Array:
    """With no normalisation, as a formula takes them."""
    return values if is_logged(scale) else log_linear(values, detection_offset(values))


def is_centred_matrix(values: Array, scale: str) -> bool:
    """Whether the logs lie around zero, with genes that differ little more than samples do."""
    if scale in ("counts", "ct"):
        return False
    logs = plain_logs(values, scale)
    levels = known_means(logs)
    deviations = np.sqrt(known_means((logs - levels) ** 2))
    varying = deviations > 0
    if not varying.any():
        return False
    typical = np.median(deviations[varying])
    return bool(levels[varying].std() < _CENTRED_SPREAD * typical and abs(np.median(levels[varying])) < typical)
