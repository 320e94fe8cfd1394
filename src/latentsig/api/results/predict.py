"""What `predict` returns."""

from dataclasses import dataclass
from typing import Any

from latentsig.analysis.predict.result import Prediction
from latentsig.api.results.base import Result, write_back
from latentsig.report.page import Page
from latentsig.report.predict import predict_page


@dataclass(frozen=True, repr=False, eq=False)
class PredictResult(Result, Prediction):
    """`scores` for new samples, the signature's `coverage` there and, given outcomes, its `validation`."""

    def _page(self) -> Page:
        return predict_page(self)

    def to_anndata(self, data: Any, key: str = "latentsig") -> None:
        """Write the scores to `data.obsm[key]`."""
        write_back(data, key, self.scores.drop_duplicates("sample", keep=False).set_index("sample"))
