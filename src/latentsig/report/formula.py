"""The formula's part of a report."""

from functools import partial

import pandas as pd

from latentsig.analysis.common.outcomes import kind_of
from latentsig.analysis.discover.result import Discovery
from latentsig.core.cohort import Trait
from latentsig.core.phrases import count
from latentsig.core.signature import Formula
from latentsig.plots import performance
from latentsig.report import wording
from latentsig.report.page import Block, Chart, Table

_MOST_DRAWN = 20
_VERDICTS = {
    "signature": "It does better than chance, and than random gene panels.",
    "not_specific": "It does better than chance, but random gene panels often do as well.",
    "confounded": "A column that follows the outcome explains it, so it may only be a marker of that column.",
    "none": "That is no better than chance.",
    "untested": "It had too few permutations or random panels for a verdict.",
}
_USE = (
    "Add up weight x log2(expression) over these genes. The weights sum to zero, so counts, TPM and intensities can be"
    " used as they are, and one sample is enough. For qPCR, use minus the Ct. A zero counts as half the smallest of the"
    " other values."
)


def _line(saved: Formula, output: int) -> str:
    intercept = saved.link.intercept[output]
    slope = saved.link.weights[output, output]
    return f"{slope:.4g} x sum {'-' if intercept < 0 else '+'} {abs(intercept):.4g}"


def _rule(outcome: Trait, saved: Formula) -> str:
    """How a sum becomes an answer."""
    kind = kind_of(outcome)
    groups = [f"{group} risk" for group in kind.risk_groups] or outcome.levels
    if kind.is_nominal:
        lines = "; ".join(f"{level}, {_line(saved, code)}" for code, level in enumerate(outcome.levels))
        return f"Each class has its own sum, and the call is the class for which this is largest: {lines}."
    if not groups:
        return f"The predicted {outcome.name} is {_line(saved, 0)}."
    steps = ", ".join(f"{group} above {cut:.3f}" for group, cut in zip(groups[1:], saved.cuts, strict=True))
    return f"The call is {groups[0]} for the lowest sums, and {steps}."


def printed_formula(outcome: Trait, saved: Formula, example: pd.DataFrame, caption: str) -> list[Block]:
    rule = _rule(outcome, saved)
    if saved.centred:
        rule += " The training values were centred, so in other data this needs known controls."
    column = f" for {outcome.levels[0]}" if kind_of(outcome).is_nominal else ""
    total = example["product"].sum()
    return [
        f"{_USE} {rule}",
        Table("formula", caption, unfolded=True),
        Table(
            "formula_example",
            f"A worked example{column}, on made-up values. The products add up to {total:.3f}.",
            unfolded=True,
        ),
    ]


def formula_blocks(found: Discovery) -> list[Block]:
    formula = found.formula
    saved = formula.saved
    if saved is None:
        return []
    result = formula.performance
    tested = (
        f"A formula of {count(len(formula.table), 'gene')}, fitted inside the same folds, has a nested {result.label}"
        f" of {wording.with_interval(result)}, beside the model's {found.performance.value:.2f}."
        f" {_VERDICTS[formula.verdict]}"
    )
    if found.pooling:
        tested = (
            f"This formula of {count(len(formula.table), 'gene')} comes from all the cohorts; the figures above are"
            f" those of formulas that each lacked one. {_VERDICTS[formula.verdict]}"
        )
    if formula.verdict in ("none", "confounded"):
        return [tested]
    if found.verdict == "none":
        tested += " Since the model finds nothing, take this as a lead to confirm in another cohort."
    caption = "The formula. Stability is the share of folds whose own formula had the gene."
    return [tested, *printed_formula(found.outcome, saved, formula.example, caption)]


def compared_blocks(found: Discovery) -> list[Block]:
    if found.compared is None:
        return []
    reading = (
        "All on the same held-out samples, with 95% intervals. A signature that was trained on this cohort has an"
        " unfair advantage."
    )
    return [
        Chart(
            "compared",
            "Beside published signatures",
            partial(performance.intervals, found.compared.head(_MOST_DRAWN), found.performance),
            reading,
        ),
        Table("compared", "The gain is the formula's over each, paired by fold."),
    ]


def formula_methods(found: Discovery) -> str:
    if found.pooling:
        return (
            f"The score is a formula of {count(len(found.formula.table), 'well-expressed gene')}, with weights on log2"
            " values that sum to zero. It was fitted by a shrunk linear discriminant with backward elimination, in"
            " which differences in a gene's level between cohorts count as noise."
        )
    return (
        f"A formula of {count(len(found.formula.table), 'well-expressed gene')}, with weights on log2 values that sum"
        " to zero, was fitted by a shrunk linear discriminant with backward elimination, and validated in the same way."
    )
