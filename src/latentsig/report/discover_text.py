"""The prose of a `discover` report: the verdict, the methods and the TRIPOD+AI items."""

import math

from latentsig.analysis.common.performance import Null
from latentsig.analysis.discover.result import Discovery
from latentsig.report import wording
from latentsig.report.network import network_methods
from latentsig.report.performance import diagnostic_text
from latentsig.report.wording import count


def _confounded(found: Discovery, measured: str, given: Null) -> tuple[str, str]:
    checked = found.confounding
    roles = dict(zip(checked.table["column"], checked.table["role"], strict=True))
    names = " and ".join(name if roles[name] == "measured" else f'"{name}"' for name in checked.columns)
    unasked = [name for name in checked.columns if roles[name] in ("technical", "coded")]
    remedy = f' If that is biology and not handling, give --ignore "{",".join(unasked)}".' if unasked else ""
    return (
        f"Confounded: {names} explain{'s' if len(checked.columns) == 1 else ''} the prediction of"
        f" {wording.aim(found.outcome)}",
        f"{measured} But among samples alike in {names}, the score does not predict (p = {given.p:.2g}), so the genes"
        f" may mark only that.{remedy}",
    )


def _untested(found: Discovery, measured: str) -> tuple[str, str]:
    settings = found.recipe.evaluation
    needed = math.ceil(1 / max(settings.alpha, 1e-9)) - 1
    if found.permutation.p > settings.alpha:
        return (
            f"Untested: a score for {wording.aim(found.outcome)} that may be chance",
            f"{measured} With {count(settings.permutations, 'permutation')}, that cannot be told from chance. Give"
            f" --permutations {needed} or more.",
        )
    return (
        f"Untested: expression predicts {wording.aim(found.outcome)}, but other genes may do as well",
        f"{measured} That beats shuffled outcomes (p = {found.permutation.p:.2g}). With"
        f" {count(settings.random_panels, 'random panel')}, these genes cannot be told from others. Give"
        f" --random-panels {needed} or more.",
    )


def verdict(found: Discovery) -> tuple[str, str]:
    """The headline and the answer."""
    result, genes, aim = found.performance, count(len(found.signature), "gene"), wording.aim(found.outcome)
    measured = (
        f"On samples that played no part in choosing the genes, {result.label} is {result.value:.2f}, where chance is"
        f" {result.chance:g}."
    )
    drawn = len(found.random_panels.values)
    panels = f"{round(found.random_panels.share_as_good * drawn):,} of {count(drawn, 'random gene panel')} do as well"
    if found.verdict == "untested":
        return _untested(found, measured)
    if found.verdict == "none":
        return (
            f"No signature for {aim}",
            f"{measured} That is no better than chance (permutation p = {found.permutation.p:.2g}), so no gene is"
            " reported as a finding.",
        )
    if found.confounding.given and found.verdict == "confounded":
        return _confounded(found, measured, found.confounding.given)
    if found.verdict == "not_specific":
        return (
            f"Expression predicts {aim}, but these genes are not special",
            f"{measured} That beats shuffled outcomes (p = {found.permutation.p:.2g}), but {panels}. The panel can be"
            " used to predict; it does not single out its genes.",
        )
    return (
        f"A signature of {genes} predicts {aim}",
        f"{measured} That beats shuffled outcomes (p = {found.permutation.p:.2g}), and {panels}.",
    )


def cautions(found: Discovery) -> list[str]:
    result = found.performance
    texts = [
        f'Within the levels of "{name}", the score no longer predicts "{found.outcome.name}", so the genes may'
        " mark only"
        f' that. --covariates "{name}" makes it part of the verdict.'
        for name in found.confounding.clinical
    ]
    if found.verdict in ("none", "confounded"):
        return texts
    if result.low <= result.chance:
        texts.append(
            f"The 95% interval ({result.low:.2f} to {result.high:.2f}) includes chance, so the strength is uncertain."
        )
    if (stability := found.signature["stability"].median()) < 0.5:
        texts.append(
            f"The gene list is unstable: its typical gene was chosen in {stability:.0%} of folds. Trust the score more"
            " than the list."
        )
    if found.added_value and found.added_value.low <= 0:
        texts.append(
            f"The genes are not shown to add to the covariates: the gain in {result.label} is"
            f" {wording.with_interval(found.added_value)}."
        )
    if found.recipe.preprocess.fit_on_all:
        texts.append(
            "As in the paper, normalisation and autoencoder saw all samples, though no outcomes. Everything after them"
            " was redone in each fold."
        )
    return texts


def _model(found: Discovery) -> str:
    recipe = found.recipe
    units, candidates, ranking, prediction = (
        count(len(found.biology.signs), "unit"),
        recipe.candidates,
        recipe.ranking,
        recipe.prediction,
    )
    size = (
        "the smallest panel within one standard error of the best in an inner cross-validation"
        if ranking.genes == "auto"
        else f"the top {len(found.signature)}"
    )
    return (
        f"{wording.denoiser(recipe.autoencoder, len(found.biology.weights))} Candidates were the {candidates.per_unit}"
        f" top-weighted genes of each of the {units} most associated with {found.guide or 'the outcome'}"
        + f", and the {candidates.by_t:,} genes with the largest moderated t" * bool(candidates.by_t)
        + ", less ribosomal-protein genes" * candidates.drop_ribosomal
        + f". They were ranked by out-of-bag permutation importance in a random forest of {ranking.trees:,} trees"
        + ", plus their elastic-net weights" * bool(ranking.net_weight)
        + ", plus their plain effects" * bool(ranking.effect_weight)
        + f", keeping {size}. Scores come from a forest of {prediction.trees} trees"
        + " averaged with a ridge model" * bool(prediction.linear_share)
        + ", fitted to deviance residuals" * (found.outcome.kind == "survival")
        + ", shrunk by a slope from inner folds" * (found.outcome.kind == "continuous" and prediction.shrink)
        + "."
    )


def _validation(found: Discovery) -> str:
    settings = found.recipe.evaluation
    repeated = (
        "Every step that sees the outcome"
        if found.recipe.preprocess.fit_on_all
        else "Every step, from normalisation on,"
    )
    tested = found.confounding.table.query("role != 'together'")["column"]
    confounders = ""
    if len(tested):
        confounders = (
            f" The score was tested again given each of {', '.join(tested)}, by the covariance of its residuals and the"
            " outcome's, against the same permutations."
        )
    return (
        f"{repeated} was redone inside each training fold of {count(settings.repeats, 'repeat')} of stratified"
        f" {settings.folds}-fold cross-validation that kept patients whole. The {found.performance.label} is the mean"
        " over folds, with a Nadeau-Bengio interval, widened if need be to that of a fixed score on a training"
        " fold's patients."
        f" That mean was compared with {count(settings.permutations, 'permutation')} of the outcome within folds and"
        f" with {count(settings.random_panels, 'random panel')} matched on mean and variance, each cross-validated on"
        f" one repeat's folds.{confounders}"
    )


def _preparation(found: Discovery) -> str:
    reference = found.model.reference
    batches = f" Each {found.batch}'s mean in the training samples was subtracted, without using the outcome." * bool(
        reference.batches
    )
    return (
        wording.preprocessing(reference.normaliser.scale, found.recipe.preprocess, reference.normaliser.levels_all)
        + batches
    )


def _participants(found: Discovery) -> str:
    return (
        f"{count(len(found.outcome.values), 'sample')} from {count(found.patients, 'patient')}"
        f" ({wording.census(found.outcome)})"
    )


def methods(found: Discovery) -> str:
    parts = [f"The study had {_participants(found)}.", _preparation(found), _model(found), _validation(found)]
    parts += ["Unit weights were annotated by preranked GSEA, and gene lists by hypergeometric tests."] * bool(
        found.biology.gene_enrichment
    )
    parts += ["Traits were predicted by support-vector regression and LASSO on each fold's own features."] * bool(
        found.regression
    )
    if found.biology.network:
        parts.append(network_methods(found.recipe, found.biology.network))
    return " ".join([*parts, f"The seed was {found.recipe.seed}."])


def checklist(found: Discovery) -> list[tuple[str, str]]:
    result, outcome = found.performance, found.outcome
    return [
        ("7 Data preparation", _preparation(found)),
        ("8a Outcome", f"{wording.aim(outcome)}, analysed as {outcome.kind}."),
        (
            "9a Predictors",
            f"{count(found.genes_measured, 'gene')} passed the filters; {len(found.signature)} are in the model.",
        ),
        (
            "11 Missing data",
            "Samples without the outcome were left out. Missing expression values took the training median.",
        ),
        ("12a, 12c, 12e Validation", _validation(found)),
        ("12c Model building", _model(found)),
        ("13 Class imbalance", "No resampling or reweighting."),
        (
            "15 Model output",
            "A score" + (", called at the training share of cases." if outcome.kind == "binary" else "."),
        ),
        ("20a, 21 Participants", f"{_participants(found)}."),
        ("22 Model specification", "model.sig holds the whole model; latentsig predict applies it."),
        (
            "23a Model performance",
            (
                f"{wording.capital(result.label)} {wording.with_interval(result)}, internally validated."
                f" {diagnostic_text(found.diagnostics)}"
            ),
        ),
    ]
