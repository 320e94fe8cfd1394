"""The outcome that a command's options describe. What they leave open is inferred, and said."""

import re
from collections.abc import Collection
from dataclasses import replace
from typing import cast

import numpy as np

from latentsig.core.arrays import Array
from latentsig.core.cohort import Kind, Trait
from latentsig.core.errors import InputError, choose, examples
from latentsig.core.phrases import count
from latentsig.io.samples.columns import Clinical, Names, listed
from latentsig.io.samples.levels import evident_order, spelling
from latentsig.io.samples.survival import read_survival
from latentsig.io.text.tables import fold

_MOST_GRADES = 5
# A column with more values than this does not just name the tissue.
_MOST_TISSUES = 6
# Without barcodes, it takes this many patients whose two tissues agree to show that an outcome is the patient's.
_FEWEST_PAIRS = 3
_NORMAL_TISSUE = re.compile(r"\b(normal|adjacent|non.?tumou?r(ous|al)?|nat)\b|^n$")
_TUMOUR_TISSUE = re.compile(r"\b(tumou?r|cancer|primary|metasta\w+|\w*carcinoma)\b|^t$")


def _without_value(clinical: Clinical, trait: Trait) -> Trait:
    if missing := len(trait.values) - len(trait.known):
        clinical.journal.decide(f'Analyses of "{trait.name}" leave out {count(missing, "sample")} without a value.')
    return trait


def require_evident_order(asked: list[str], remedy: str) -> bool:
    """Whether the levels' names state an order. Refuses where they do, and it is neither that given nor its reverse."""
    firsts = [level.split("|")[0] for level in asked]
    order = evident_order(firsts)
    if order is not None and firsts not in (order, order[::-1]):
        raise InputError(
            f"--levels gives the order {', '.join(firsts)}, but their names suggest {', '.join(order)}. List them in"
            f" that order; or {remedy}."
        )
    return order is not None


def _asked_levels(clinical: Clinical, column: str, asked: list[str], kind: str | None) -> Trait:
    trait = clinical.levels(column, asked, "classes")
    remedy = "keep your order with --kind ordered, or treat them as unordered with --kind classes"
    if kind is None and require_evident_order(asked, remedy):
        return replace(trait, kind="ordered")
    return trait


def _evident_levels(clinical: Clinical, column: str, kind: str | None) -> Trait:
    trait = clinical.trait(column, categorical=kind is not None)
    if trait.kind == "continuous" and len(np.unique(trait.values[trait.known])) <= _MOST_GRADES:
        graded = clinical.trait(column, categorical=True)
        trait = graded if graded.kind == "ordered" else trait
    if kind == "ordered" and trait.kind == "classes":
        raise InputError(f'The order of "{trait.name}" is not evident. Give it with --levels, lowest first.')
    if kind == "ordered" and all(level.isdecimal() for level in trait.levels):
        # Reading grades as numbers refuses a 9 that stands for "unknown".
        clinical.numbers(column)
    return _without_value(clinical, trait)


def read_outcome(
    clinical: Clinical, column: str, levels: Names = None, event: str | None = None, kind: str | None = None
) -> Trait:
    asked = listed(levels)
    if kind is not None:
        choose("--kind", kind, ("classes", "ordered", "continuous"))
    if asked and (event or kind == "continuous"):
        raise InputError("--levels does not go with a survival time or a continuous outcome. Leave it out.")
    if event and kind:
        raise InputError("--event makes the outcome a survival time, so --kind does not apply. Leave one of them out.")
    if event:
        return _without_value(clinical, read_survival(clinical, column, event))
    if kind == "continuous":
        return _without_value(clinical, clinical.numbers(column))

    trait = _asked_levels(clinical, column, asked, kind) if asked else _evident_levels(clinical, column, kind)
    if trait.kind != "continuous" and len(trait.levels) < 2:
        raise InputError(
            f'{clinical.name}: an outcome needs two levels or more. "{trait.name}" has:'
            f" {clinical.census(column) or 'none'}. Name two in --levels, or choose another column."
        )
    if len(trait.levels) == 2:
        trait = replace(trait, kind="binary")
    elif kind:
        trait = replace(trait, kind=cast(Kind, kind))
    if not kind and not (asked and trait.kind == "binary"):
        order = f" ({examples(trait.levels, 12)}; the first is the reference)" if trait.levels else ""
        clinical.journal.decide(f'"{trait.name}" is taken as {trait.kind}{order}. --levels overrides this.')
    return trait


def _tissues(clinical: Clinical, column: str) -> tuple[Array, Array] | None:
    """Which samples are normal tissue and which tumour, if that is what the column says."""
    cells = clinical.table[column]
    words = {cell: spelling(cell).replace("_", " ") for cell in set(cells)}
    normal = {cell for cell, text in words.items() if _NORMAL_TISSUE.search(text)}
    tumour = {cell for cell, text in words.items() if _TUMOUR_TISSUE.search(text)} - normal
    if not normal or not tumour or set(words) - normal - tumour - {""}:
        return None
    return cells.isin(normal).to_numpy(), cells.isin(tumour).to_numpy()


def _describes_patients(outcome: Trait, normal: Array, tumour: Array, patients: Array, barcoded: bool) -> bool:
    """Whether normal samples merely carry their patient's value."""
    if outcome.kind == "survival":
        return True
    of_tumour = dict(zip(patients[tumour], outcome.values[tumour], strict=True))
    pairs = zip(patients[normal], outcome.values[normal], strict=True)
    same = [of_tumour[patient] == value for patient, value in pairs if patient in of_tumour]
    if same:
        return all(same) and (barcoded or len(same) >= _FEWEST_PAIRS)
    return barcoded and (not outcome.levels or set(outcome.values[normal]) <= set(outcome.values[tumour]))


def tumours_only(clinical: Clinical, outcome: Trait, patients: Array, named: Collection[str]) -> Trait:
    """The outcome without the normal tissue of patients whom it describes. Where an option has `named` the column of
    tissues (folded), the user has dealt with them."""
    known = ~np.isnan(outcome.values)
    candidates = clinical.table.columns[clinical.table.nunique() <= _MOST_TISSUES]
    found = {column: _tissues(clinical, column) for column in candidates}
    tissues = {column: flags for column, flags in found.items() if flags is not None}
    if any(fold(column) in named for column in tissues):
        return outcome
    for column, (normal, tumour) in reversed(tissues.items()):
        normal = normal & known
        tumour = tumour & known
        if not normal.any() or not tumour.any():
            continue
        if _describes_patients(outcome, normal, tumour, patients, barcoded=column == "tcga_tissue"):
            both = "|".join(sorted(set(clinical.table[column][normal | tumour])))
            clinical.journal.decide(
                f'Left out {count(normal.sum(), "sample")} of normal tissue, since "{outcome.name}" describes the'
                f' patient. --where "{column}={both}" keeps them.'
            )
            return replace(outcome, values=np.where(normal, np.nan, outcome.values))
    return outcome
