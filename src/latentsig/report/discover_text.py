"""The prose of a `discover` report: the verdict, the methods and the TRIPOD+AI items."""

import shlex

from latentsig.analysis.common.outcomes import kind_of
from latentsig.analysis.common.performance import Null
from latentsig.analysis.discover.result import Discovery
from latentsig.core.phrases import agreeing, count
from latentsig.report import wording
from latentsig.report.cohorts import MATCHING, POOLING
from latentsig.report.evidence import evidence_methods
from latentsig.report.formula import formula_methods
from latentsig.report.network import network_methods
from latentsig.report.page import Step
from latentsig.report.performance import diagnostic_text, in_plain_words
from latentsig.report.programs import METHODS as PROGRAM_METHODS


def _confounded(found: Discovery, measured: str, given: Null) -> tuple[str, str]:
    checked = found.confounding
    roles = dict(zip(checked.table["column"], checked.table["role"], strict=True))
    names = " and ".join(name if roles[name] == "measured" else f'"{name}"' for name in checked.columns)
    unasked = [name for name in checked.columns if roles[name] in ("technical", "coded")]
    remedy = f' If that is biology and not handling, give --ignore "{",".join(unasked)}".' if unasked else ""
    verb = agreeing(len(checked.columns), "explains", "explain")
    return (
        f"Confounded: {names} {verb} the prediction of {wording.aim(found.outcome)}",
        f"{measured} But among samples alike in {names}, the score does not predict (p = {given.p:.2g}), so the genes"
        f" may only be markers of that variable.{remedy}",
    )


def _untested(found: Discovery, measured: str) -> tuple[str, str]:
    settings = found.recipe.evaluation
    needed = found.draws_needed
    if not found.beats_chance:
        return (
            f"Untested: a score for {wording.aim(found.outcome)} that may be chance",
            f"{measured} With {count(settings.permutations, 'permutation')}, that cannot be distinguished from chance."
            f" Give --permutations {needed} or more.",
        )
    return (
        f"Untested: expression predicts {wording.aim(found.outcome)}, but other genes may do as well",
        f"{measured} That is better than chance (permutation p = {found.permutation.p:.2g}). With"
        f" {count(settings.random_panels, 'random panel')}, these genes cannot be distinguished from others. Give"
        f" --random-panels {needed} or more.",
    )


def verdict(found: Discovery) -> tuple[str, str]:
    """The headline and the answer."""
    result = found.performance
    genes = count(len(found.signature), "gene")
    aim = wording.aim(found.outcome)
    measured = (
        f"On samples that played no part in choosing the genes, {result.label} is {result.value:.2f}, where chance is"
        f" {result.chance:g}."
    )
    plainly = in_plain_words(result, found.diagnostics, found.outcome, found.evidence)
    subject = f"A signature of {genes} predicts {aim}"
    if found.pooling:
        cohorts = count(len(found.model.cohorts), "cohort")
        subject = f"A formula of {count(len(found.formula.table), 'gene')} predicts {aim} across {cohorts}"
        measured = (
            f"With each of {cohorts} left out in turn, and each of its samples scored alone, the pooled {result.label}"
            f" is {result.value:.2f}, where chance is {result.chance:g}."
        )
    drawn = len(found.random_panels.values)
    panels = f"{found.panels_as_good:,} of {count(drawn, 'random gene panel')} do as well"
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
            f"{plainly} {measured} That is better than chance (permutation p = {found.permutation.p:.2g}), but"
            f" {panels}."
            " The signature can be used to predict, but it does not single out its genes.".strip(),
        )
    return (
        subject,
        f"{plainly} {measured} That is better than chance (permutation p = {found.permutation.p:.2g}),"
        f" and {panels}.".strip(),
    )


def _candidates(found: Discovery) -> str:
    settings = found.recipe.candidates
    text = (
        f"Candidates were the {settings.per_unit} top-weighted genes of each of the"
        f" {count(len(found.biology.signs), 'unit')} most associated with {found.guide or 'the outcome'}"
    )
    if settings.by_t:
        text += f", and the {settings.by_t:,} genes with the largest moderated t"
    if settings.drop_ribosomal:
        text += ", less ribosomal-protein genes"
    return f"{text}."


def _ranking(found: Discovery) -> str:
    settings = found.recipe.ranking
    text = f"They were ranked by out-of-bag permutation importance in a random forest of {settings.trees:,} trees"
    if settings.net_weight:
        text += ", plus their elastic-net weights"
    if settings.effect_weight:
        text += ", plus their univariate effect sizes"
    if settings.genes == "auto":
        size = "the smallest panel within one standard error of the best in an inner cross-validation"
    else:
        size = f"the top {len(found.signature)}"
    return f"{text}, keeping {size}."


def _scoring(found: Discovery) -> str:
    settings = found.recipe.prediction
    text = f"The model's scores come from a forest of {settings.trees} trees"
    if settings.linear_share:
        text += " averaged with a ridge model"
    return f"{text}{kind_of(found.outcome).fitting_clause(settings.shrink)}."


def _model(found: Discovery) -> str:
    autoencoder = wording.denoiser(found.recipe.autoencoder, len(found.biology.weights))
    return " ".join([autoencoder, _candidates(found), _ranking(found), _scoring(found)])


def _confounder_tests(found: Discovery) -> str:
    tested = found.confounding.table.query("role != 'together'")["column"]
    if not len(tested):
        return ""
    return (
        f" The score was tested again given each of {', '.join(tested)}, by the covariance of its residuals and the"
        " outcome's, against the same permutations."
    )


def _validation_across_cohorts(found: Discovery) -> str:
    settings = found.recipe.evaluation
    return (
        "Each cohort was left out in turn, all selection was redone on the others, and its samples were scored one by"
        f" one from their raw values. {POOLING} The pooled {found.performance.label} was compared with"
        f" {count(settings.permutations, 'permutation')} of the outcome within cohorts, and with"
        f" {count(settings.random_panels, 'random panel')} matched on mean and variance.{_confounder_tests(found)} Each"
        " gene's effect was estimated within each cohort and pooled by the same random-effects model, with"
        " Benjamini-Hochberg control of the false discovery rate."
    )


def _validation(found: Discovery) -> str:
    if found.pooling:
        return _validation_across_cohorts(found)
    settings = found.recipe.evaluation
    repeated = (
        "Every step that sees the outcome"
        if found.recipe.preprocess.fit_on_all
        else "Every step, from normalisation on,"
    )
    return (
        f"{repeated} was redone inside each training fold of {count(settings.repeats, 'repeat')} of stratified"
        f" {settings.folds}-fold cross-validation that kept patients whole. The {found.performance.label} is the mean"
        " over folds, with a Nadeau-Bengio interval, widened if need be to that of a fixed score on a training"
        " fold's patients."
        f" That mean was compared with {count(settings.permutations, 'permutation')} of the outcome within folds and"
        f" with {count(settings.random_panels, 'random panel')} matched on mean and variance, each cross-validated on"
        f" one repeat's folds.{_confounder_tests(found)}"
    )


def _preparation(found: Discovery) -> str:
    if found.pooling:
        batches = f", less each {found.batch}'s mean" if found.batch else ""
        return (
            f"{MATCHING} Without the outcomes, each gene was then standardised within its cohort{batches}, and replaced"
            " by its normal scores."
        )
    reference = found.model.reference
    normaliser = reference.normaliser
    text = wording.preprocessing(normaliser.scale, found.recipe.preprocess, normaliser.levels_all)
    if reference.batches:
        text += f" Each {found.batch}'s mean in the training samples was subtracted, without using the outcome."
    return text


def _participants(found: Discovery) -> str:
    cohorts = f" in {count(len(found.model.cohorts), 'cohort')}" if found.pooling else ""
    return (
        f"{count(len(found.outcome.values), 'sample')} from {count(found.patients, 'patient')}{cohorts}"
        f" ({wording.census(found.outcome)})"
    )


def _comparisons(found: Discovery) -> str:
    text = f"The same folds tested these methods: {', '.join(found.rivals['model'])}."
    if found.compared is not None:
        text += " Published signatures were scored on the same held-out samples, without refitting."
    if found.batches_left_out is not None:
        text += f" Each {found.batch} was also scored by a signature from the others."
    if found.evidence.adjusted:
        text += " Clinical measures used each patient's mean out-of-fold score."
    if found.evidence.survival:
        text += (
            " Risk groups and absolute risks are those of the first repeat, with cut-offs at the thirds of an inner"
            " cross-validation of each training fold."
        )
    return text


def _gene_effects(found: Discovery) -> str:
    if found.pooling:
        return ""
    test = "a moderated test" if found.outcome.event is None else "a Cox model of its own"
    return f"Each gene's effect came from {test} on all samples, with Benjamini-Hochberg control over all genes."


def next_steps(found: Discovery) -> list[Step]:
    if found.verdict == "untested":
        return [Step("Run it again with the default numbers of permutations and random panels, to get a verdict.")]
    if found.verdict == "none":
        return [
            Step(
                "Do not report these genes. Check the data for mix-ups, or add patients.",
                "latentsig inspect EXPR --samples SAMPLES",
            ),
            Step(
                "A weak signal may show when several cohorts are pooled.",
                "latentsig discover --cohorts cohorts.tsv --outcome COLUMN",
            ),
        ]
    if found.verdict == "confounded":
        return [
            Step(
                "Repeat the analysis among samples that were handled alike.",
                "latentsig discover EXPR --samples SAMPLES --outcome COLUMN --where BATCH=VALUE",
            )
        ]
    outcome = ["--outcome", found.outcome.name, *(["--event", "EVENT"] if found.outcome.event is not None else [])]
    return [
        Step(
            "Test it on an independent cohort, from this folder.",
            f"latentsig predict model.sig EXPR --samples SAMPLES {shlex.join(outcome)}",
        ),
        Step(
            "Score one patient, from a whole profile or from the formula's genes.",
            "latentsig predict model.sig PATIENT",
        ),
    ]


def methods(found: Discovery) -> str:
    parts = [f"The study had {_participants(found)}.", _preparation(found), _model(found), _validation(found)]
    if found.formula.saved:
        parts.insert(2 if found.pooling else len(parts), formula_methods(found))
    parts += [_comparisons(found), evidence_methods(found.evidence), _gene_effects(found), PROGRAM_METHODS]
    if found.biology.gene_enrichment:
        parts.append("The signature's genes were annotated with gene sets by hypergeometric tests.")
    if found.biology.unit_enrichment:
        parts.append("The units' weights were annotated by preranked GSEA.")
    if found.regression:
        parts.append("Traits were predicted by support-vector regression and LASSO on each fold's own features.")
    if found.biology.network:
        parts.append(network_methods(found.recipe, found.biology.network))
    return " ".join(filter(None, [*parts, f"The seed was {found.recipe.seed}."]))


def checklist(found: Discovery) -> list[tuple[str, str]]:
    result = found.performance
    outcome = found.outcome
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
        ("15 Model output", kind_of(outcome).model_output()),
        ("20a, 21 Participants", f"{_participants(found)}."),
        (
            "22 Model specification",
            "formula.tsv has the formula, and model.sig the whole model, for latentsig predict.",
        ),
        (
            "23a Model performance",
            (
                f"{wording.capital(result.label)} {wording.with_interval(result)},"
                f" {'by leaving each cohort out' if found.pooling else 'internally validated'}."
                f" {diagnostic_text(found.diagnostics)}"
            ),
        ),
    ]
