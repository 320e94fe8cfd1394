"""Results about what genes do."""

from dataclasses import dataclass
from typing import Any

import pandas as pd

from latentsig.analysis.common.result import AnalysisResult, Tables, significant_rows
from latentsig.core.arrays import Array

CO_EXPRESSION = (
    "These p-values assume that genes are independent, but the genes of a pathway are correlated. Read the sets as"
    " annotation, not as tests."
)


@dataclass(frozen=True)
class RunningSum:
    """The corners of one set's running sum along one ranking, and the places of its members."""

    ranking: str
    name: str
    x: Array
    y: Array
    members: Array


@dataclass(frozen=True, repr=False, eq=False)
class Enrichment(AnalysisResult):
    """`ranked` tells GSEA from over-representation."""

    enrichment: pd.DataFrame
    ranked: bool
    running_sums: tuple[RunningSum, ...]

    @property
    def source_column(self) -> str:
        """The column that names what each set was tested against."""
        return "ranking" if self.ranked else "list"

    @property
    def source_count(self) -> int:
        """How many rankings or lists were tested."""
        return int(self.enrichment[self.source_column].nunique())

    @property
    def significant(self) -> pd.DataFrame:
        return significant_rows(self.enrichment)

    @property
    def sources_enriched(self) -> int:
        """How many rankings or lists have a significant set."""
        return int(self.significant[self.source_column].nunique())

    @property
    def sets_tested(self) -> int:
        return _set_count(self.enrichment)

    @property
    def sets_enriched(self) -> int:
        return _set_count(self.significant)

    @property
    def group_leaders(self) -> pd.DataFrame:
        """Each significant set that no stronger one shares most of its genes with."""
        passed = self.significant
        return passed[passed["group"] == passed["set"]]

    @property
    def distinct(self) -> pd.DataFrame:
        """The significant sets, with each group of redundant ones cut to its strongest."""
        passed = self.significant
        passed = passed[(passed["group"] == passed["set"]) | (passed["group"] == "")]
        return passed if self.ranked else passed[passed["overlap"] > 0]

    @property
    def tables(self) -> Tables:
        return {"enrichment": self.enrichment}

    @property
    def cautions(self) -> list[str]:
        return [CO_EXPRESSION]

    @property
    def findings(self) -> dict[str, Any]:
        return {
            "method": "gsea" if self.ranked else "over-representation",
            "tested": len(self.enrichment),
            "significant": self.sets_enriched,
        }


def _set_count(tests: pd.DataFrame) -> int:
    """A set counts once, however many rankings it was tested against."""
    return len(tests.drop_duplicates(["collection", "set"]))
