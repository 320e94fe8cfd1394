"""What the search for a signature found."""

import math
from dataclasses import asdict, dataclass
from typing import Any

import pandas as pd

from latentsig.analysis.associate.result import Associations
from latentsig.analysis.cohorts.meta import GenePooling
from latentsig.analysis.cohorts.performance import AcrossCohorts
from latentsig.analysis.common.heatmaps import Heatmap
from latentsig.analysis.common.performance import Confounding, Diagnostics, Null, Performance
from latentsig.analysis.common.result import FDR_LEVEL, AnalysisResult, Tables, diagnostic_tables, performance_findings
from latentsig.analysis.enrich.result import Enrichment
from latentsig.analysis.evidence.expression import GeneValues
from latentsig.analysis.evidence.result import Evidence
from latentsig.analysis.network.result import Neighbourhood
from latentsig.analysis.programs.summary import Programs
from latentsig.core.cohort import Trait
from latentsig.core.recipe import Recipe
from latentsig.core.signature import Formula, Signature, Verdict

SIGNATURE_FEATURES = "signature genes"
_NO_SIGNAL = ("none", "confounded")
# A gene list is unstable if its median gene was chosen in fewer of the folds.
_STABLE_SHARE_OF_FOLDS = 0.5


@dataclass(frozen=True)
class TraitRegression:
    scores: pd.DataFrame
    predictions: pd.DataFrame

    @property
    def from_signature(self) -> pd.DataFrame:
        """The predictions that the signature's genes made."""
        return self.predictions[self.predictions["features"] == SIGNATURE_FEATURES]


@dataclass(frozen=True)
class Biology:
    """What the final model's units and genes mean. `weights` is genes x kept units; `overlap` counts their top
    genes."""

    units: pd.DataFrame
    programs: Programs
    associated: Associations | None
    heatmap: Heatmap | None
    weights: pd.DataFrame
    signs: dict[str, int]
    overlap: dict[str, int]
    unit_enrichment: Enrichment | None
    gene_enrichment: Enrichment | None
    top_gene_enrichment: Enrichment | None
    network: Neighbourhood | None

    @property
    def relevant_programs(self) -> pd.DataFrame:
        """Those that follow the outcome or hold signature genes: the most genes first, then the strongest link."""
        summary = self.programs.summary
        sizes = summary["signature_genes"].map(lambda genes: len(genes.split(",")) if genes else 0)
        relevant = summary.assign(signature_size=sizes)[(sizes > 0) | (summary["outcome_q"] <= FDR_LEVEL)]
        return relevant.sort_values(["signature_size", "outcome_q"], ascending=[False, True], kind="stable")

    @property
    def tables(self) -> Tables:
        tables = self.associated.tables if self.associated else {}
        tables |= self.programs.tables
        tables["units"] = self.units.reset_index()
        tables["weights"] = self.weights
        if self.gene_enrichment:
            tables["enrichment"] = self.gene_enrichment.enrichment
        if self.top_gene_enrichment:
            tables["top_gene_enrichment"] = self.top_gene_enrichment.enrichment
        if self.unit_enrichment:
            tables["unit_enrichment"] = self.unit_enrichment.enrichment
        if self.network:
            tables |= self.network.tables
        return tables


def _null_findings(permutation: Null, panels: Null) -> dict[str, Any]:
    return {
        "permutation": {
            "p": permutation.p if len(permutation.values) else None,
            "observed": permutation.observed,
            "values": permutation.values,
        },
        "random_panels": {
            "p": panels.p if len(panels.values) else None,
            "share_as_good": panels.share_as_good if len(panels.values) else None,
        },
    }


@dataclass(frozen=True)
class FormulaResult:
    """The formula's `table` of genes and weights, and its own validation. `saved` is what the signature file holds."""

    table: pd.DataFrame
    example: pd.DataFrame
    predictions: pd.DataFrame
    verdict: Verdict
    performance: Performance
    permutation: Null
    random_panels: Null
    diagnostics: Diagnostics
    saved: Formula | None

    @property
    def cuts(self) -> list[float]:
        return [] if self.saved is None else self.saved.cuts.tolist()

    @property
    def cut(self) -> float | list[float] | None:
        """One number for two classes, and a list for grades or risk groups."""
        return self.cuts[0] if len(self.cuts) == 1 else self.cuts or None

    @property
    def findings(self) -> dict[str, Any]:
        link = None
        if self.saved is not None:
            line = self.saved.link
            link = {"intercepts": line.intercept, "slopes": line.weights.diagonal(), "logistic": line.logistic}
        return {
            "verdict": self.verdict,
            "genes": len(self.table),
            "cut": self.cut,
            "link": link,
            "performance": performance_findings(self.performance, self.diagnostics),
            **_null_findings(self.permutation, self.random_panels),
        }


@dataclass(frozen=True)
class Pooling(GenePooling):
    """With the formula's performance in each cohort that was `left_out`."""

    left_out: AcrossCohorts

    @property
    def tables(self) -> Tables:
        return {"by_cohort": self.left_out.table} | super().tables


@dataclass(frozen=True, repr=False, eq=False)
class Discovery(AnalysisResult):
    """`performance` is always nested: the model's mean over folds or, with `pooling`, the formula's over the cohorts
    left out. `batch` is the column that the user named."""

    verdict: Verdict
    performance: Performance
    signature: pd.DataFrame
    predictions: pd.DataFrame
    model: Signature
    formula: FormulaResult
    compared: pd.DataFrame | None
    outcome: Trait
    recipe: Recipe
    patients: int
    genes_measured: int
    permutation: Null
    random_panels: Null
    guide: str | None
    batch: str | None
    confounding: Confounding
    batches_left_out: pd.DataFrame | None
    rivals: pd.DataFrame
    added_value: Performance | None
    paper_style: pd.DataFrame | None
    panel_sizes: pd.DataFrame
    candidates: pd.DataFrame
    substitutes: pd.DataFrame
    diagnostics: Diagnostics
    regression: TraitRegression | None
    biology: Biology
    evidence: Evidence
    heatmap: Heatmap
    expression: GeneValues
    pooling: Pooling | None

    @property
    def unit_summary(self) -> pd.DataFrame:
        """The final model's gene programs."""
        return self.biology.programs.summary

    @property
    def by_cohort(self) -> pd.DataFrame | None:
        """The formula's metric in each cohort, when that took no part in training."""
        return self.pooling.left_out.table if self.pooling else None

    @property
    def meta(self) -> pd.DataFrame | None:
        """Each gene's effect, pooled over the cohorts."""
        return self.pooling.meta.ranked if self.pooling else None

    @property
    def leading_genes(self) -> pd.DataFrame:
        """The genes of the score that the verdict is about, strongest first."""
        if not self.pooling:
            return self.signature
        tests = self.pooling.meta.table
        return tests[tests["gene"].isin(self.formula.table["gene"])].drop_duplicates("gene")

    @property
    def paper_style_value(self) -> float | None:
        """The signature's metric by the paper's optimistic protocol, where the recipe ran it."""
        if self.paper_style is None:
            return None
        own = self.paper_style[self.paper_style["features"] == SIGNATURE_FEATURES]
        return float(own[self.performance.metric].mean())

    @property
    def beats_chance(self) -> bool:
        return self.permutation.p <= self.recipe.evaluation.alpha

    @property
    def genes_are_findings(self) -> bool:
        return self.verdict not in _NO_SIGNAL and self.beats_chance

    @property
    def draws_needed(self) -> int:
        """The fewest permutations or random panels whose p can reach the recipe's level."""
        return math.ceil(1 / max(self.recipe.evaluation.alpha, 1e-9)) - 1

    @property
    def panels_as_good(self) -> int:
        return round(self.random_panels.share_as_good * len(self.random_panels.values))

    @property
    def tables(self) -> Tables:
        tables = diagnostic_tables(self.diagnostics)
        if self.pooling:
            tables |= self.pooling.tables
        tables |= self.evidence.tables
        tables["rivals"] = self.rivals
        tables["panel_sizes"] = self.panel_sizes
        tables["predictions"] = self.predictions
        if self.batches_left_out is not None:
            tables["batches_left_out"] = self.batches_left_out
        tables["confounders"] = self.confounding.table
        if self.paper_style is not None:
            tables["paper_style"] = self.paper_style
        tables["signature"] = self.signature
        tables["formula"] = self.formula.table
        tables["formula_example"] = self.formula.example
        tables["formula_predictions"] = self.formula.predictions
        if self.compared is not None:
            tables["compared"] = self.compared
        tables["substitutes"] = self.substitutes
        tables["candidates"] = self.candidates
        tables |= self.biology.tables
        if self.regression:
            tables["traits"] = self.regression.scores
            tables["trait_predictions"] = self.regression.predictions
        return tables

    @property
    def cautions(self) -> list[str]:
        texts = [
            f'Within the levels of "{name}", the score no longer predicts "{self.outcome.name}", so the genes may only'
            f' be markers of that column. --covariates "{name}" makes it part of the verdict.'
            for name in self.confounding.clinical
        ]
        if self.pooling:
            texts += self.pooling.left_out.cautions
        if self.verdict in _NO_SIGNAL:
            return texts
        performance = self.performance
        if performance.low <= performance.chance:
            texts.append(
                f"The 95% interval ({performance.low:.2f} to {performance.high:.2f}) includes chance, so the size of"
                " the effect is uncertain."
            )
        stability = (self.formula.table if self.pooling else self.signature)["stability"].median()
        if stability < _STABLE_SHARE_OF_FOLDS:
            texts.append(
                f"The gene list is unstable: its typical gene was chosen in {stability:.0%} of folds. Trust the score"
                " more than the list."
            )
        texts += self.evidence.cautions
        gain = self.added_value
        if gain and gain.low <= 0:
            texts.append(
                f"The genes are not shown to add to the covariates: the gain in {performance.label} is"
                f" {gain.value:.2f} ({gain.low:.2f} to {gain.high:.2f})."
            )
        if self.recipe.preprocess.fit_on_all:
            texts.append(
                "As in the paper, normalisation and autoencoder saw all samples, though no outcomes. Everything after"
                " them was redone in each fold."
            )
        return texts

    @property
    def findings(self) -> dict[str, Any]:
        metric = self.performance.metric
        network = self.biology.network
        within_batch = None
        if self.confounding.given:
            within_batch = {"column": " + ".join(self.confounding.columns), "p": self.confounding.given.p}
        across = self.pooling.left_out.findings if self.pooling else {}
        formula = self.formula.findings
        formula["performance"] |= across
        return {
            "verdict": self.verdict,
            "performance": performance_findings(self.performance, self.diagnostics) | across,
            "cohorts": self.model.cohorts,
            "outcome": {"column": self.outcome.name, "kind": self.outcome.kind, "levels": self.outcome.counts},
            "samples": len(self.outcome.values),
            "patients": self.patients,
            "scale": self.model.reference.normaliser.scale,
            "genes": {
                "usable": self.genes_measured,
                "candidates": len(self.candidates),
                "signature": len(self.signature),
            },
            **_null_findings(self.permutation, self.random_panels),
            "within_batch": within_batch,
            "confounders": self.confounding.table.to_dict("records"),
            "evidence": self.evidence.findings,
            "formula": formula,
            "compared": None if self.compared is None else self.compared.to_dict("records"),
            "rivals": dict(zip(self.rivals["model"], self.rivals[metric], strict=True)),
            "added_value": asdict(self.added_value) if self.added_value else None,
            "paper_style": None if self.paper_style is None else {f"optimistic_{metric}": self.paper_style_value},
            "programs": self.biology.programs.findings,
            "kept_units": self.biology.signs,
            "network": network.findings if network else None,
        }
