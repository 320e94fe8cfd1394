"""The settings of each method. Their values live in `recipes/*.toml`, where each is explained."""

import tomllib
from collections.abc import Mapping
from importlib import resources
from os import PathLike
from pathlib import Path
from typing import Annotated, Any, Literal

import msgspec
from msgspec import Meta

from latentsig.core.errors import InputError, did_you_mean

Count = Annotated[int, Meta(ge=0, le=1_000_000)]
Size = Annotated[int, Meta(ge=1, le=1_000_000)]
Width = Annotated[int, Meta(ge=1, le=4096)]
Share = Annotated[float, Meta(ge=0, le=1)]
Rate = Annotated[float, Meta(ge=0, lt=1)]
Weight = Annotated[float, Meta(ge=0, le=1e9)]
Positive = Annotated[float, Meta(gt=0, le=1e9)]

BUILT_IN = ("default", "published")


class Settings(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    pass


class PreprocessSettings(Settings, frozen=True):
    min_cpm: Weight
    min_expressed: Share
    max_missing: Share
    offset_quantile: Share
    level: bool
    quantile: bool
    min_max: bool
    standardise: bool
    spread_floor: Weight
    fit_on_all: bool

    def gene_wise(self) -> "PreprocessSettings":
        """The same filters, with genes standardised and without the steps that only the paper's autoencoder needs."""
        return msgspec.structs.replace(self, quantile=False, min_max=False, standardise=True)


class TrainingSettings(Settings, frozen=True):
    optimiser: Literal["adam", "sgd"]
    rate: Positive
    rate_over_samples: bool
    beta2: Rate
    epochs: Size
    batch: Size
    shuffle: bool
    min_steps: Count
    max_steps: Count


class SparseSettings(Settings, frozen=True):
    surplus: Annotated[float, Meta(ge=1, le=10)]
    normal_scores: bool
    focus: Weight
    threshold: Weight
    ridge: Positive
    rate: Annotated[float, Meta(gt=0, le=1)]
    epochs: Count
    batch: Size
    max_steps: Count


class AutoencoderSettings(Settings, frozen=True):
    genes: Count
    units: Width
    samples_per_unit: Count
    activation: Literal["linear", "tanh", "sigmoid"]
    loss: Literal["squared", "cross_entropy"]
    biases: bool
    init: Literal["normal", "uniform"]
    init_scale: tuple[Positive, Weight]
    input_scale: tuple[Positive, Weight]
    noise: Literal["mask", "uniform"]
    corruption: Rate
    sparse: SparseSettings
    training: TrainingSettings

    @property
    def is_sparse(self) -> bool:
        return self.activation == "linear"

    def most_units(self, samples: int) -> int:
        if not self.samples_per_unit:
            return self.units
        return max(1, min(self.units, samples // self.samples_per_unit))


class VaeSettings(Settings, frozen=True):
    hidden: tuple[Width, ...]
    latent: Width
    training: TrainingSettings


class TuningSettings(Settings, frozen=True):
    splits: Size
    held_out: Annotated[float, Meta(gt=0, le=0.5)]
    units: Annotated[tuple[Width, ...], Meta(min_length=1)]
    epochs: Annotated[tuple[Size, ...], Meta(min_length=1)]
    rates: Annotated[tuple[Positive, ...], Meta(min_length=1)]
    corruptions: Annotated[tuple[Rate, ...], Meta(min_length=1)]
    seeds: Size


class UnitSettings(Settings, frozen=True):
    min_variance: Weight
    merge_above: Share
    fix_signs: bool
    keep: Size
    min_correlation: Share
    min_recurrence: Share


class CandidateSettings(Settings, frozen=True):
    per_unit: Count
    absolute: bool
    by_t: Count
    drop_ribosomal: bool


class RankingSettings(Settings, frozen=True):
    genes: Annotated[int, Meta(ge=1, le=2000)] | Literal["auto"]
    sizes: Annotated[tuple[Size, ...], Meta(min_length=1)]
    trees: Size
    bag: Count
    forest_weight: Positive
    net_weight: Weight
    effect_weight: Weight
    effect_power: Positive
    l1_share: Annotated[float, Meta(gt=0, le=1)]
    penalty: Annotated[float, Meta(gt=0, le=1)]


class PredictorSettings(Settings, frozen=True):
    trees: Annotated[int, Meta(ge=1, le=20_000)]
    bag: Count
    linear_share: Share
    ridge: Positive
    shrink: bool


class FormulaSettings(Settings, frozen=True):
    genes: Annotated[int, Meta(ge=2, le=200)]
    max_gaps: Share
    min_count: Weight
    weakest: Rate
    prefer_coding: bool
    from_model: Count
    program_prior: Weight
    platform_variance: Weight
    correlation: Rate
    abundance_penalty: Weight
    cut_to_midpoint: Share
    offset_weight: Weight
    offset_prior: Positive
    shared_offset: Weight


class EvaluationSettings(Settings, frozen=True):
    repeats: Annotated[int, Meta(ge=1, le=1000)]
    folds: Annotated[int, Meta(ge=2, le=100)]
    permutations: Annotated[int, Meta(ge=0, le=100_000)]
    random_panels: Annotated[int, Meta(ge=0, le=100_000)]
    alpha: Share
    differential_q: Share
    paper_style: bool


class EnrichmentSettings(Settings, frozen=True):
    min_size: Size
    min_size_for_lists: Size
    max_size: Size
    permutations: Annotated[int, Meta(ge=100, le=1_000_000)]


class NetworkSettings(Settings, frozen=True):
    channels: Annotated[tuple[str, ...], Meta(min_length=1)]
    min_score: Share
    random_sets: Size


class RegressionSettings(Settings, frozen=True):
    svr_cost: Positive
    svr_epsilon: Weight


class TrendSettings(Settings, frozen=True):
    alpha: Share
    rho: Positive
    veto: Share
    kappa: Share
    published_q: Share
    published_headline: bool
    score_genes: Size
    neighbour_window: Count
    partners: Count
    min_coexpression: Share


class Recipe(Settings, frozen=True):
    """Every constant of every method, and the seed."""

    base: Literal["default", "published"]
    seed: Annotated[int, Meta(ge=0)]
    preprocess: PreprocessSettings
    autoencoder: AutoencoderSettings
    vae: VaeSettings
    tuning: TuningSettings
    units: UnitSettings
    candidates: CandidateSettings
    ranking: RankingSettings
    prediction: PredictorSettings
    formula: FormulaSettings
    evaluation: EvaluationSettings
    enrichment: EnrichmentSettings
    network: NetworkSettings
    regression: RegressionSettings
    trend: TrendSettings

    def __post_init__(self) -> None:
        if self.autoencoder.loss == "cross_entropy" and (self.preprocess.standardise or not self.preprocess.min_max):
            raise ValueError("Cross-entropy needs inputs in [0, 1]: preprocess.min_max without preprocess.standardise")
        if self.autoencoder.loss == "cross_entropy" and self.autoencoder.is_sparse:
            raise ValueError('Cross-entropy needs autoencoder.activation = "sigmoid" or "tanh"')

    def changed(self, changes: Mapping[str, Any]) -> "Recipe":
        """A copy with dotted settings replaced, such as `{"ranking.genes": 20}`. A value of None changes nothing."""
        tables = self.to_dict()
        for name, value in changes.items():
            if value is None:
                continue
            if hasattr(value, "item"):  # A NumPy scalar.
                value = value.item()
            for key in reversed(name.split(".")):
                value = {key: value}
            tables = _overlay(tables, value, "The options")
        return _validated(tables, "The options")

    def to_dict(self) -> dict[str, Any]:
        return dict(msgspec.to_builtins(self))

    def to_toml(self) -> bytes:
        return msgspec.toml.encode(self)


def load_recipe(source: "str | PathLike[str] | Recipe" = "default") -> Recipe:
    """A built-in recipe by name, or a TOML file of changes to the recipe that its `base` names."""
    if isinstance(source, Recipe):
        return source
    if source in BUILT_IN:
        return _validated(_built_in(str(source)), str(source))
    try:
        changes = tomllib.loads(Path(source).read_text("utf-8-sig"))
    except (OSError, ValueError) as error:
        raise InputError(
            f"{source}: cannot read the recipe ({error}). Give default, published or a TOML file."
        ) from None
    base = _built_in("published" if changes.get("base") == "published" else "default")
    return _validated(_overlay(base, changes, str(source)), str(source))


def _built_in(name: str) -> dict[str, Any]:
    file = resources.files(__package__) / "recipes" / f"{name}.toml"
    tables = tomllib.loads(file.read_text("utf-8"))
    if name == "default":
        return tables
    return _overlay(_built_in("default"), tables, name)


def _overlay(base: dict[str, Any], changes: dict[str, Any], place: str) -> dict[str, Any]:
    merged = dict(base)
    for key, value in changes.items():
        if key not in base:
            raise InputError(
                f'{place}: there is no setting "{key}".{did_you_mean(key, base)} The choices are: {", ".join(base)}.'
            )
        nested = isinstance(value, dict) and isinstance(base[key], dict)
        merged[key] = _overlay(base[key], value, place) if nested else value
    return merged


def _validated(tables: dict[str, Any], place: str) -> Recipe:
    try:
        return msgspec.convert(tables, Recipe)
    except msgspec.ValidationError as error:
        finding, _, setting = str(error).replace("`", "").partition(" - at $.")
        subject = setting if setting else "the recipe"
        raise InputError(f"{place}: {subject} is not valid. {finding}. Correct that value.") from None
