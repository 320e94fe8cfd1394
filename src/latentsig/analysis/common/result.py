"""What the result of every analysis offers, and the parts that several of them share."""

from abc import ABC, abstractmethod
from dataclasses import asdict
from typing import Any

import pandas as pd

from latentsig.analysis.common.performance import Diagnostics, Performance
from latentsig.core.arrays import Array

# A test whose q is at most this counts as significant.
FDR_LEVEL = 0.05

Tables = dict[str, pd.DataFrame]


class AnalysisResult(ABC):
    """The report and the output folder read these, and compute none of them."""

    @property
    @abstractmethod
    def tables(self) -> Tables:
        """Every table, by the name of its file."""

    @property
    @abstractmethod
    def findings(self) -> dict[str, Any]:
        """The analysis' own entries in `summary.json`."""

    @property
    def cautions(self) -> list[str]:
        """Anything that undermines the result."""
        return []


def significant_rows(tests: pd.DataFrame) -> pd.DataFrame:
    return tests[tests["q"] <= FDR_LEVEL]


def by_output(name: str, values: Array, levels: tuple[str, ...]) -> dict[str, Array]:
    """Columns of a table: one called `name` or, for several classes, one for each."""
    if values.shape[1] == 1:
        return {name: values[:, 0]}
    return {f"{name}_{level}": column for level, column in zip(levels, values.T, strict=True)}


def diagnostic_tables(diagnostics: Diagnostics) -> Tables:
    if diagnostics.confusion is None:
        return {}
    return {"confusion": diagnostics.confusion.reset_index(allow_duplicates=True)}


def performance_findings(performance: Performance, diagnostics: Diagnostics) -> dict[str, Any]:
    findings: dict[str, Any] = {
        "metric": performance.metric,
        performance.metric: performance.value,
        "interval": [performance.low, performance.high],
        "chance": performance.chance,
    }
    if diagnostics.hazard:
        findings["hazard"] = asdict(diagnostics.hazard)
    if decision := diagnostics.decision:
        findings["threshold"] = decision.threshold
        findings["sensitivity"] = decision.sensitivity
        findings["specificity"] = decision.specificity
        findings["brier"] = decision.brier
    if diagnostics.error_rates:
        findings["error_rate"], findings["majority_error_rate"] = diagnostics.error_rates
    return findings
