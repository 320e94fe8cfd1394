"""The models that a predictor averages. A new one is a file here and an entry in `MEMBERS`."""

from typing import Any

from latentsig.models.members.base import PredictorMember
from latentsig.models.members.forest import ForestMember
from latentsig.models.members.ridge import RidgeMember

MEMBERS: tuple[PredictorMember[Any], ...] = (ForestMember(), RidgeMember())
