"""What is published about genes in a disease."""

from dataclasses import dataclass
from typing import Any

import pandas as pd

from latentsig.analysis.common.result import AnalysisResult, Tables
from latentsig.core.errors import examples


@dataclass(frozen=True, repr=False, eq=False)
class Literature(AnalysisResult):
    literature: pd.DataFrame
    disease: str
    matched_disease: str

    @property
    def cited(self) -> pd.DataFrame:
        """The genes that a paper names together with the disease."""
        return self.literature[self.literature["pubmed"] > 0]

    @property
    def in_open_targets(self) -> int:
        return int((self.literature["open_targets"] > 0).sum())

    @property
    def tables(self) -> Tables:
        return {"literature": self.literature}

    @property
    def cautions(self) -> list[str]:
        texts = ["A symbol that is also an ordinary word or abbreviation matches unrelated papers."]
        if unknown := list(self.literature["symbol"][self.literature["pubmed"].isna()]):
            texts.append(f"PubMed's index lacks these symbols, so they have no count: {examples(unknown, 10)}.")
        return texts

    @property
    def findings(self) -> dict[str, Any]:
        return {"disease": self.disease, "open_targets_disease": self.matched_disease, "genes": len(self.literature)}
