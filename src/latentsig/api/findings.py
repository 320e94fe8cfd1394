"""The parts of `summary.json` that several commands share."""

from dataclasses import asdict
from typing import Any

from latentsig.analysis.common.performance import Diagnostics, Performance
from latentsig.analysis.network.result import Neighbourhood
from latentsig.analysis.predict.result import Prediction


def performance_findings(found: Performance) -> dict[str, Any]:
    return {
        "metric": found.metric,
        found.metric: found.value,
        "interval": [found.low, found.high],
        "chance": found.chance,
    }


def diagnostic_findings(found: Diagnostics) -> dict[str, Any]:
    findings: dict[str, Any] = {"hazard": asdict(found.hazard)} if found.hazard else {}
    if found.decision:
        findings |= {name: value for name, value in vars(found.decision).items() if name != "calibration"}
    return findings | dict(zip(("error_rate", "majority_error_rate"), found.error_rates or (), strict=False))


def prediction_findings(found: Prediction) -> dict[str, Any]:
    checked = found.validation
    return {
        "performance": checked and performance_findings(checked.performance) | diagnostic_findings(checked.diagnostics),
        "random_panels": checked and checked.random_panels and {"share_as_good": checked.random_panels.share_as_good},
        "samples": len(found.scores),
        "samples_in_training": int(found.scores["in_training"].sum()),
        "coverage": found.coverage,
        "missing_genes": list(found.genes["gene"][~found.genes["found"]]),
        "expected_loss": found.expected_loss,
        "adapted": found.adapted,
    }


def network_findings(found: Neighbourhood) -> dict[str, Any]:
    linked = {
        name: {key: value for key, value in vars(one).items() if key != "null"}
        for name, one in found.interconnection.items()
    }
    return {"interconnection": linked, "comparison": found.comparison.to_dict("records"), "absent": found.absent}
