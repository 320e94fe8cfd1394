"""Phrases that several reports share."""

from latentsig.analysis.common.outcomes import kind_of
from latentsig.analysis.common.performance import Performance
from latentsig.core.cohort import LAST_CYCLE, Trait
from latentsig.core.phrases import count
from latentsig.core.recipe import AutoencoderSettings, PreprocessSettings, TrainingSettings, VaeSettings


def with_interval(performance: Performance) -> str:
    return f"{performance.value:.2f} ({performance.low:.2f} to {performance.high:.2f})"


def capital(text: str) -> str:
    return text[:1].upper() + text[1:]


def census(trait: Trait) -> str:
    return kind_of(trait).census(trait)


def aim(trait: Trait) -> str:
    return kind_of(trait).aim(trait)


def logging_of(scale: str, settings: PreprocessSettings, levelled: bool, for_test: bool = False) -> str:
    share = f"{settings.min_expressed:.0%} of samples"
    added = (
        "half the limit of detection"
        if for_test
        else f"the {settings.offset_quantile:g} quantile of the positive values"
    )
    text = {
        "counts": (
            f"Genes with {settings.min_cpm:g} count per million in {share} were TMM-normalised and turned into log2"
            " counts per million."
        ),
        "linear": f"Genes above zero in {share} were log2-transformed, after adding {added}.",
        "log": "The values were taken to be on a log scale already.",
        "ct": f"Ct values were subtracted from {LAST_CYCLE}, which gives log2 expression.",
    }[scale]
    if levelled:
        text += " Each sample was normalised by subtracting its median difference from the median profile."
    return text


def preprocessing(scale: str, settings: PreprocessSettings, levelled: bool) -> str:
    steps = ["missing values took the training median"]
    if settings.quantile:
        steps.append("samples were quantile-normalised")
    if settings.min_max:
        steps.append("each sample was scaled to [0, 1]")
    if settings.standardise:
        steps.append(f"each gene was centred and divided by its SD plus {settings.spread_floor:g} of the median SD")
    return f"{logging_of(scale, settings, levelled)} {capital('; '.join(steps))}."


def _optimiser(training: TrainingSettings) -> str:
    name = "Adam" if training.optimiser == "adam" else "stochastic gradient descent"
    return f"{name} (rate {training.rate:g})"


def denoiser(settings: AutoencoderSettings, genes: int) -> str:
    if settings.is_sparse:
        return (
            f"A sparse linear denoising autoencoder, in which each unit reads only its strongest genes, was trained on"
            f" {count(genes, 'gene')} with {settings.corruption:.0%} of inputs masked, starting from varimax-rotated"
            " principal components."
        )
    return (
        f"A tied-weight denoising autoencoder (up to {settings.units} {settings.activation} units, "
        f"{settings.corruption:.1%} of inputs corrupted, {settings.loss.replace('_', '-')} loss) was trained on "
        f"{count(genes, 'gene')} by {_optimiser(settings.training)}."
    )


def variational(settings: VaeSettings) -> str:
    layers = "-".join(map(str, (*settings.hidden, settings.latent)))
    return (
        f"A variational autoencoder (layers {layers}, mirrored in the decoder) was trained by"
        f" {_optimiser(settings.training)}."
    )


def confounded(names: tuple[str, ...], outcome: str) -> tuple[str, str]:
    """The headline and the warning for a test whose levels a technical column determines."""
    quoted = " and ".join(f'"{name}"' for name in names)
    return (
        f"Confounded: {quoted} cannot be separated from {outcome}",
        f"The technical column {quoted} determines {outcome}, so any of these genes may only be a marker of that"
        " column.",
    )


def adjusted(names: tuple[str, ...]) -> str:
    return f", adjusted for {', '.join(names)}" if names else ""
