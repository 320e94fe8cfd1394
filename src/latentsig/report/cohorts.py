"""Report parts for several cohorts."""

from collections.abc import Sequence
from functools import partial

from latentsig.analysis.cohorts.meta import MetaAnalysis
from latentsig.analysis.cohorts.performance import AcrossCohorts
from latentsig.analysis.common.outcomes import kind_of
from latentsig.analysis.evidence.expression import GeneValues
from latentsig.core.cohort import Trait
from latentsig.core.phrases import count
from latentsig.plots import cohorts, performance
from latentsig.report import wording
from latentsig.report.page import Block, Chart, Expression, Facts, Table
from latentsig.report.performance import diagnostic_text

_MOST_OVERLAID = 8
_MOST_PANELS = 16
_GENES_DRAWN = 6
_GENES_A_FIGURE = 9

MATCHING = (
    "Genes were matched between cohorts by id or symbol, and a patient who was in two counted only in the larger. Each"
    " cohort was filtered, normalised and logged by itself."
)
POOLING = (
    "The cohorts' figures were pooled by DerSimonian and Laird's random-effects model on a variance-stabilising scale"
    " (arcsine square root for AUROC and C-index, Fisher's z for correlations), with Hartung and Knapp's standard error"
    " in the interval and the prediction interval."
)


def cohort_facts(found: AcrossCohorts) -> Facts:
    facts = []
    if found.prediction and found.i2 is not None:
        low, high = found.prediction
        facts.append(("To expect in the next cohort", f"{low:.2f} to {high:.2f}"))
        facts.append(("Differences between cohorts (I\u00b2)", f"{found.i2:.0%}"))
    if len(calls := found.calls):
        facts.append(("Balanced accuracy of the calls", f"{calls.mean():.2f} ({calls.min():.2f} to {calls.max():.2f})"))
    return facts


def _calls_text(found: AcrossCohorts) -> str:
    calls = found.calls
    if not len(calls):
        return ""
    text = f"With a cut that was set without them, in {count(len(calls), 'cohort')}, "
    if decision := found.diagnostics.decision:
        text += f"mean sensitivity is {decision.sensitivity:.0%}, mean specificity {decision.specificity:.0%}, and "
    return (
        f"{text}balanced accuracy (the proportion called correctly, averaged over the classes) is {calls.mean():.2f},"
        f" from {calls.min():.2f} to {calls.max():.2f}."
    )


def _curves(found: AcrossCohorts, outcome: Trait) -> Chart:
    kind = kind_of(outcome)
    if 0 < len(found.diagnostics.curves) <= _MOST_OVERLAID:
        return Chart(
            "roc",
            "ROC curves",
            partial(performance.roc, found.diagnostics.curves),
            f"There is one curve per cohort. {kind.curve_reading}",
        )
    largest = found.table["samples"].nlargest(_MOST_PANELS).index.sort_values()
    tests = [found.tests[place] for place in largest]
    which = "Each cohort" if len(tests) == len(found.tests) else f"The {len(tests)} largest cohorts, each"
    name = kind.curve_figure
    reading = kind.curve_reading
    if tests[0].diagnostics.scatter:
        name = "predicted"
        reading = "Scores that rise from left to right follow the outcome."
    return Chart(
        name,
        "Cohort by cohort",
        partial(cohorts.by_cohort, tests, outcome),
        f"{which} with its {found.performance.label}. {reading}",
    )


def cohort_blocks(found: AcrossCohorts, outcome: Trait) -> list[Block]:
    result = found.performance
    reading = (
        "Each cohort with its 95% interval, in orange if it disagrees with the rest. The diamond is their pooled value,"
        " and the dotted line is chance."
    )
    if found.prediction:
        reading += " The band is where the next cohort is expected."
    hazard = found.diagnostics.hazard
    return [
        _calls_text(found),
        diagnostic_text(found.diagnostics) if hazard else "",
        Chart(
            "forest",
            "Each cohort, and their pooled value",
            partial(cohorts.forest, found.forest, wording.capital(result.label), result.chance),
            reading,
        ),
        _curves(found, outcome),
        Table("by_cohort", f"The {result.label} in each cohort, and its weight in the pooled one.", unfolded=True),
    ]


def meta_blocks(meta: MetaAnalysis, leading: Sequence[str], chosen: Sequence[str], whose: str) -> list[Block]:
    """Forest plots of the first few `leading` genes, which `whose` describes, and of all the `chosen` ones."""
    reading = "Lines are 95% intervals. The diamond is the pooled effect, and a cohort that lacks the gene has no mark."
    figures = {"gene_forests": (leading[:_GENES_DRAWN], whose)} if len(leading) else {}
    for number, start in enumerate(range(0, len(chosen), _GENES_A_FIGURE)):
        name = f"chosen_gene_forests_{number + 1}" if number else "chosen_gene_forests"
        figures[name] = (chosen[start : start + _GENES_A_FIGURE], "The genes that you chose")
    blocks: list[Block] = []
    for name, (genes, subject) in figures.items():
        forests = [meta.forest(gene) for gene in genes]
        blocks.append(Chart(name, subject, partial(cohorts.gene_forests, forests, meta.label), reading))
    caption = (
        f"{meta.label}: every gene's pooled effect, strongest first. i2 is the share of its variation that is due to"
        " differences between cohorts."
    )
    return [*blocks, Table("meta", caption)]


def expression_block(values: GeneValues, pooled: bool) -> Expression:
    return Expression(values, "log2 expression, standardised by cohort") if pooled else Expression(values)


OVERLAP = Table("shared_patients", "Patients who are in two cohorts. They count only in the first.")
