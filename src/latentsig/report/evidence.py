"""Report parts for the evidence that a clinical paper needs."""

from functools import partial

import numpy as np

from latentsig.analysis.evidence.absolute_risk import unit_of
from latentsig.analysis.evidence.result import HAZARD_RATIO, AdjustedEffect, BinaryEvidence, Evidence, SurvivalEvidence
from latentsig.core.cohort import Trait
from latentsig.core.phrases import count
from latentsig.plots import evidence as drawings
from latentsig.report import wording
from latentsig.report.page import Block, Chart, Facts, Table

PARTICIPANTS = Table("participants", "The patients who were analysed, each counted once.", rows=25)


def time_words(time: float, column: str) -> str:
    unit = unit_of(column)
    return f"{time:,g} {unit}{'' if time == 1 else 's'}" if unit else f"{column} = {time:,g}"


def _ratio_name(found: AdjustedEffect) -> str:
    return found.ratio.replace("_", " ")


def _ratio(found: AdjustedEffect) -> str:
    value, low, high = found.of_score
    return f"{value:.3g} ({low:.3g} to {high:.3g})"


def evidence_facts(found: Evidence) -> Facts:
    """The adjusted ratio, if it was asked for or the outcome is survival."""
    effect = found.adjusted
    if effect is None or np.isnan(effect.of_score[0]) or not (effect.covariates or effect.ratio == HAZARD_RATIO):
        return []
    name = f"Adjusted {_ratio_name(effect)}" if effect.covariates else wording.capital(_ratio_name(effect))
    return [(f"{name} for one SD", _ratio(effect))]


def _adjusted_text(found: AdjustedEffect) -> str:
    name = _ratio_name(found)
    if np.isnan(found.of_score[0]):
        sentences = [f"The score separates these patients' outcomes completely, so its {name} has no finite estimate."]
    else:
        sentences = [
            f"For one standard deviation (SD) more of the score, the {name} is {_ratio(found)}"
            f"{wording.adjusted(found.covariates)}, in {count(found.patients, 'patient')}."
        ]
    if found.left_out:
        sentences.append(f"That leaves out {found.left_out:,} who lack a covariate.")
    if found.likelihood_ratio:
        chi_square, p = found.likelihood_ratio
        baseline = "the covariates alone" if found.covariates else "no predictor"
        sentences.append(
            f"Against {baseline}, the likelihood-ratio test gives \u03c7\u00b2 = {chi_square:.1f} and p = {p:.2g}."
        )
    if found.proportional_hazards_p is not None:
        sentences.append(
            f"The test of proportional hazards over all terms gives p = {found.proportional_hazards_p:.2g}."
        )
    return " ".join(sentences)


def _adjusted(found: AdjustedEffect | None) -> list[Block]:
    if found is None:
        return []
    name = _ratio_name(found)
    is_cox = found.ratio == HAZARD_RATIO
    caption = (
        f"{'Cox' if is_cox else 'Logistic'} regression. Each row is adjusted for the others, and has a 95% interval."
    )
    if "cohorts" in found.table:
        caption += " It was fitted in each cohort, and the terms were pooled."
    elif is_cox:
        caption += " A small proportional_p means that the ratio changes over time."
    blocks: list[Block] = [_adjusted_text(found), Table("cox" if is_cox else "odds", caption, unfolded=True)]
    if found.covariates and found.table[found.ratio].notna().any():
        reading = f"Lines are 95% intervals. Terms to the right of the dotted line raise the {name.split()[0]}."
        blocks.append(
            Chart("ratios", f"Adjusted {name}s", partial(drawings.ratios, found, wording.capital(name)), reading)
        )
    return blocks


def survival_text(found: SurvivalEvidence, outcome: Trait) -> str:
    """What became of the lowest and highest risk groups."""
    rows = found.by_group.dropna(subset="observed")
    if len(rows) < 2:
        return ""
    low = rows.iloc[0]
    high = rows.iloc[-1]
    return (
        f"By {time_words(found.horizon, outcome.name)}, {high['observed']:.0%} of its {high['risk_group']}-risk"
        f" group had the event, against {low['observed']:.0%} of its {low['risk_group']}-risk group."
    )


def _survival(found: SurvivalEvidence, outcome: Trait) -> list[Block]:
    horizon = time_words(found.horizon, outcome.name)
    groups = (
        "The cut-offs were fixed on training patients." if found.frozen else "The groups are thirds of these patients."
    )
    auc = (
        "" if np.isnan(found.auc_at_horizon) else f" The point is at {horizon}, where it is {found.auc_at_horizon:.2f}."
    )
    blocks: list[Block] = [
        Chart(
            "kaplan_meier",
            "Survival by risk group",
            partial(drawings.kaplan_meier, found, outcome.name),
            f"Kaplan-Meier curves with 95% bands. {groups} A tick is a patient last seen without the event, and"
            " the axis ends where few remain.",
        ),
        Chart(
            "time_auc",
            "Time-dependent AUC",
            partial(drawings.time_auc, found, outcome.name),
            f"How well the score tells those who have had the event by each time from those who have not.{auc}",
        ),
    ]
    if found.calibration is not None:
        reading = (
            "Each point is a group of patients, with its 95% interval. On the diagonal, predicted risks come true."
        )
        title = f"Calibration at {horizon}"
        blocks.append(Chart("risk_calibration", title, partial(drawings.risk_calibration, found.calibration), reading))
    return [*blocks, Table("risk_groups", f"Each group's risk of the event by {horizon}, with its 95% interval.")]


def _binary(found: BinaryEvidence) -> list[Block]:
    reading = (
        f"Higher is better, and the dotted line is chance. The average precision is {found.average_precision:.2f}, at"
        " this cohort's share of cases."
    )
    blocks: list[Block] = [
        Chart("precision_recall", "Precision and recall", partial(drawings.precision_recall, found), reading)
    ]
    if found.decision_curve is None or found.calibration is None:
        return blocks
    reading = "Where the blue line is highest, acting on the score does more good than acting for all or for none."
    draw = partial(drawings.decision_curve, found.decision_curve, found.share_of_cases)
    caption = (
        "The calibration slope is 1 for true probabilities, below 1 if they are too extreme, and above 1 if they are"
        " too cautious. The intercept is above 0 if they are too low on average."
    )
    return [*blocks, Chart("decision_curve", "Decision curve", draw, reading), Table("calibration", caption)]


def _predictive_values(found: Evidence, outcome: Trait) -> list[Block]:
    if found.predictive_values is None:
        return []
    row = found.predictive_values.iloc[0]
    text = (
        f"Where {100 * row['prevalence']:.3g}% of patients are {outcome.levels[1]}, {row['ppv']:.0%} of positive"
        f" calls and {row['npv']:.0%} of negative calls would be right."
    )
    caption = (
        "Positive (ppv) and negative (npv) predictive values, with 95% intervals. --prevalence gives them for another"
        " population."
    )
    return [text if row[["ppv", "npv"]].notna().all() else "", Table("predictive_values", caption)]


def evidence_blocks(found: Evidence, outcome: Trait) -> list[Block]:
    blocks = _survival(found.survival, outcome) if found.survival else []
    blocks += _adjusted(found.adjusted)
    if found.binary:
        blocks += _binary(found.binary)
    return blocks + _predictive_values(found, outcome)


def evidence_methods(found: Evidence) -> str:
    sentences = []
    if effect := found.adjusted:
        model = "Cox regression (Efron's rule for ties)" if effect.ratio == HAZARD_RATIO else "logistic regression"
        sentences.append(
            f"The {_ratio_name(effect)} for one SD of the score came from"
            f" {model}{wording.adjusted(effect.covariates)}, with one row per patient."
        )
        if "cohorts" in effect.table:
            sentences.append("It was estimated in each cohort and pooled by the random-effects model.")
        else:
            sentences.append("It has a Wald interval and a likelihood-ratio test.")
    if found.survival:
        sentences.append(
            "Proportional hazards were checked by Grambsch and Therneau's score test. Risk groups were compared by the"
            " log-rank test, and the time-dependent AUC was weighted by the inverse probability of censoring."
        )
        if found.survival.calibration is not None:
            sentences.append(
                "Absolute risks came from a Cox model of training patients' cross-validated scores, and were compared"
                " with Kaplan-Meier estimates."
            )
    if found.binary and found.binary.calibration is not None:
        sentences.append(
            "The calibration slope and intercept came from logistic regression on the predicted log-odds, and net"
            " benefit from decision curve analysis."
        )
    if found.predictive_values is not None:
        sentences.append(
            "Predictive values followed from sensitivity and specificity, with Mercaldo's logit intervals."
        )
    return " ".join(sentences)
