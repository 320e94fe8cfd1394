"""From a signature's inputs to scores and calls."""

import numpy as np
import pandas as pd

from latentsig.analysis.common.calibration import calibrated
from latentsig.analysis.common.outcomes import kind_of
from latentsig.core.arrays import Array
from latentsig.core.fitted import StageModel
from latentsig.core.signature import Signature
from latentsig.models.ordinal import stage_probabilities, stage_scores
from latentsig.models.predictor import predict


def apply_model(signature: Signature, x: Array) -> Array:
    model = signature.model
    return stage_scores(model, x)[:, None] if isinstance(model, StageModel) else predict(model, x)


def calls_of(signature: Signature, predictions: Array) -> Array | None:
    """The level that each prediction stands for."""
    if isinstance(signature.model, StageModel):
        return stage_probabilities(predictions[:, 0], signature.model.cuts).argmax(axis=1)
    return kind_of(signature).calls(signature.levels, predictions, signature.threshold)


def score_table(signature: Signature, samples: Array, predictions: Array) -> pd.DataFrame:
    columns = {"sample": samples, **kind_of(signature).score_columns(signature.levels, predictions)}
    if signature.calibration:
        columns["probability"] = calibrated(predictions[:, 0], signature.calibration)
    calls = calls_of(signature, predictions)
    if calls is not None:
        columns["predicted"] = np.array(signature.levels, object)[calls]
    return pd.DataFrame(columns)
