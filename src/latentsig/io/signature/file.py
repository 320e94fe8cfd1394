"""`model.sig`: a zip of JSON and NumPy arrays. `docs/signature-file.md` describes the format."""

import hashlib
import io
import zipfile
from dataclasses import fields
from pathlib import Path
from typing import Any, Literal, cast

import msgspec
import numpy as np

from latentsig.core.arrays import Array
from latentsig.core.cohort import SCALES, Kind
from latentsig.core.errors import InputError
from latentsig.core.fitted import Encoder, Forest, Layers, Levelling, Linear, Normaliser, Predictor, StageModel
from latentsig.core.signature import (
    Envelope,
    Formula,
    Panel,
    Reference,
    RiskCurve,
    Saved,
    Signature,
    UnitModel,
    Verdict,
)
from latentsig.io.signature.checks import check_signature, check_units
from latentsig.io.text import limits
from latentsig.io.text.files import PathName, existing
from latentsig.io.text.workbooks import is_workbook

FORMAT_VERSION = 2
_MANIFEST = "signature.json"
_CHECKSUMS = "checksums.json"
_MOST_BYTES = 1 << 29


class _Version(msgspec.Struct):
    format: Literal["latentsig signature"]
    format_version: int


class _LevellingEntry(msgspec.Struct):
    tolerance: float
    floor: float | None


class _FormulaEntry(msgspec.Struct):
    logistic: bool
    centred: bool
    scatter: float
    calibration: tuple[float, float] | None
    verdict: Verdict
    risk: RiskCurve | None = None


class _Manifest(_Version, kw_only=True):
    """What every file has."""

    model: Literal["predictor", "stages", "units"]
    scale: Literal[SCALES]  # type: ignore[valid-type]
    offset: float
    min_max: bool
    batches: tuple[str, ...]
    layers: int
    genes: list[str]
    symbols: list[str]
    # Since version 2.
    levelling: _LevellingEntry | None = None
    distance_limit: float | None = None
    cohorts: tuple[str, ...] = ()


class _SignatureManifest(_Manifest, kw_only=True):
    outcome: str
    kind: Kind
    levels: tuple[str, ...]
    verdict: Verdict
    logistic: bool
    linear_share: float
    threshold: float | None
    calibration: tuple[float, float] | None
    fingerprints: tuple[str, ...]
    # Since version 2.
    formula: _FormulaEntry | None = None
    risk_cuts: tuple[float, ...] = ()
    risk: RiskCurve | None = None


class _UnitManifest(_Manifest, kw_only=True):
    activation: Literal["linear", "tanh", "sigmoid"]
    names: tuple[str, ...]
    flags: tuple[str, ...]


def _arrays_of(prefix: str, value: Any) -> dict[str, Array]:
    found = {f"{prefix}/{field.name}": getattr(value, field.name) for field in fields(value)}
    return {name: array for name, array in found.items() if isinstance(array, np.ndarray)}


def _formula_entry(formula: Formula | None) -> _FormulaEntry | None:
    if formula is None:
        return None
    verdict = cast(Verdict, formula.verdict)
    return _FormulaEntry(
        formula.link.logistic, formula.centred, formula.scatter, formula.calibration, verdict, formula.risk
    )


def _common_contents(saved: Saved, encoder: Encoder | None) -> tuple[dict[str, Any], dict[str, Array]]:
    """The fields of `_Manifest` but `model`, and their arrays."""
    reference = saved.reference
    fitted = reference.normaliser
    layers = () if encoder is None else encoder.layers
    arrays = _arrays_of("normaliser", fitted) | _arrays_of("panel", saved.panel) | {"log_spread": reference.log_spread}
    levelling = fitted.levelling
    if levelling is not None:
        arrays |= _arrays_of("levelling", levelling)
    if reference.envelope is not None:
        arrays |= _arrays_of("envelope", reference.envelope)
    for i, (weights, bias) in enumerate(layers):
        arrays |= {f"encoder/weights{i}": weights, f"encoder/bias{i}": bias}
    entries = {
        "format": "latentsig signature",
        "format_version": FORMAT_VERSION,
        "scale": fitted.scale,
        "offset": fitted.offset,
        "min_max": fitted.min_max,
        "batches": reference.batches,
        "layers": len(layers),
        "genes": reference.genes.tolist(),
        "symbols": reference.symbols.tolist(),
        "levelling": None if levelling is None else _LevellingEntry(levelling.tolerance, levelling.floor),
        "distance_limit": None if reference.envelope is None else reference.envelope.limit,
        "cohorts": saved.cohorts,
    }
    return entries, arrays


def _unit_contents(units: UnitModel) -> tuple[_Manifest, dict[str, Array]]:
    entries, arrays = _common_contents(units, units.encoder)
    activation = cast(Any, units.encoder.activation)
    manifest = _UnitManifest(**entries, model="units", activation=activation, names=units.names, flags=units.flags)
    return manifest, arrays | _arrays_of("units", units)


def _contents(signature: Signature) -> tuple[_Manifest, dict[str, Array]]:
    model = signature.model
    entries, arrays = _common_contents(signature, None if isinstance(model, Predictor) else model.encoder)
    arrays["fingerprint_places"] = signature.fingerprint_places
    if signature.formula is not None:
        arrays |= _arrays_of("formula", signature.formula) | _arrays_of("link", signature.formula.link)
    if isinstance(model, Predictor):
        arrays |= _arrays_of("forest", model.forest) | _arrays_of("linear", model.linear)
    else:
        arrays |= _arrays_of("stages", model)
    manifest = _SignatureManifest(
        **entries,
        outcome=signature.outcome,
        kind=signature.kind,
        levels=signature.levels,
        verdict=cast(Verdict, signature.verdict),
        model="predictor" if isinstance(model, Predictor) else "stages",
        logistic=isinstance(model, Predictor) and model.linear.logistic,
        linear_share=model.linear_share if isinstance(model, Predictor) else 0.0,
        threshold=signature.threshold,
        calibration=signature.calibration,
        fingerprints=signature.fingerprints,
        formula=_formula_entry(signature.formula),
        risk_cuts=signature.risk_cuts,
        risk=signature.risk,
    )
    return manifest, arrays


def _checksums(members: dict[str, bytes]) -> dict[str, str]:
    return {name: hashlib.sha256(data).hexdigest() for name, data in members.items()}


def save_signature(signature: Saved, path: PathName) -> None:
    """Write a signature, or the units of `embed`. The same one always gives the same bytes."""
    manifest, arrays = _contents(signature) if isinstance(signature, Signature) else _unit_contents(signature)
    members = {_MANIFEST: msgspec.json.encode(manifest)}
    for name, array in arrays.items():
        buffer = io.BytesIO()
        np.save(buffer, np.ascontiguousarray(array), allow_pickle=False)
        members[f"{name}.npy"] = buffer.getvalue()
    members[_CHECKSUMS] = msgspec.json.encode(_checksums(members))
    with zipfile.ZipFile(path, "w") as archive:
        for name, data in members.items():
            archive.writestr(zipfile.ZipInfo(name), data, zipfile.ZIP_DEFLATED)


def _members(path: Path) -> dict[str, bytes]:
    with zipfile.ZipFile(path) as archive:
        if limits.unpacked_size(archive) > _MOST_BYTES:
            raise ValueError("it unpacks to far more than any signature")
        members = {name: archive.read(name) for name in archive.namelist()}
    version = msgspec.json.decode(members[_MANIFEST], type=_Version).format_version
    if version > FORMAT_VERSION:
        raise InputError(
            f"{path} has the newer format version {version}; this release reads up to {FORMAT_VERSION}. Upgrade"
            " latentsig."
        )
    recorded = msgspec.json.decode(members.pop(_CHECKSUMS), type=dict[str, str])
    if version < 1 or recorded != _checksums(members):
        raise ValueError("its contents do not match its checksums")
    return members


def _under(prefix: str, arrays: dict[str, Array]) -> dict[str, Any]:
    folder = f"{prefix}/"
    return {name.removeprefix(folder): array for name, array in arrays.items() if name.startswith(folder)}


def _layers(manifest: _Manifest, arrays: dict[str, Array]) -> Layers:
    return tuple((arrays[f"encoder/weights{i}"], arrays[f"encoder/bias{i}"]) for i in range(manifest.layers))


def _model(manifest: _SignatureManifest, arrays: dict[str, Array]) -> Predictor | StageModel:
    if manifest.model == "predictor":
        forest = Forest(**_under("forest", arrays))
        linear = Linear(**_under("linear", arrays), logistic=manifest.logistic)
        return Predictor(forest, linear, manifest.linear_share)
    return StageModel(**_under("stages", arrays), encoder=Encoder(_layers(manifest, arrays), "linear"))


def _reference(manifest: _Manifest, arrays: dict[str, Array]) -> Reference:
    levelling = None
    if (entry := manifest.levelling) is not None:
        levelling = Levelling(**_under("levelling", arrays), tolerance=entry.tolerance, floor=entry.floor)
    normaliser = Normaliser(
        **_under("normaliser", arrays),
        scale=manifest.scale,
        offset=manifest.offset,
        min_max=manifest.min_max,
        levelling=levelling,
    )
    envelope = None
    if manifest.distance_limit is not None:
        envelope = Envelope(**_under("envelope", arrays), limit=manifest.distance_limit)
    genes = np.array(manifest.genes, object)
    symbols = np.array(manifest.symbols, object)
    return Reference(genes, symbols, normaliser, arrays["log_spread"], manifest.batches, envelope)


def _formula(entry: _FormulaEntry | None, arrays: dict[str, Array]) -> Formula | None:
    if entry is None:
        return None
    return Formula(
        **_under("formula", arrays),
        link=Linear(**_under("link", arrays), logistic=entry.logistic),
        centred=entry.centred,
        scatter=entry.scatter,
        calibration=entry.calibration,
        verdict=entry.verdict,
        risk=entry.risk,
    )


def _units(manifest: _UnitManifest, arrays: dict[str, Array]) -> UnitModel:
    return UnitModel(
        reference=_reference(manifest, arrays),
        panel=Panel(**_under("panel", arrays)),
        encoder=Encoder(_layers(manifest, arrays), manifest.activation),
        **_under("units", arrays),
        names=manifest.names,
        flags=manifest.flags,
        cohorts=manifest.cohorts,
    )


def _signature(manifest: _SignatureManifest, arrays: dict[str, Array]) -> Signature:
    return Signature(
        outcome=manifest.outcome,
        kind=manifest.kind,
        levels=manifest.levels,
        verdict=manifest.verdict,
        model=_model(manifest, arrays),
        reference=_reference(manifest, arrays),
        panel=Panel(**_under("panel", arrays)),
        threshold=manifest.threshold,
        calibration=manifest.calibration,
        fingerprint_places=arrays["fingerprint_places"],
        fingerprints=manifest.fingerprints,
        formula=_formula(manifest.formula, arrays),
        risk_cuts=manifest.risk_cuts,
        risk=manifest.risk,
        cohorts=manifest.cohorts,
    )


def _checked(members: dict[str, bytes]) -> Saved:
    text = members.pop(_MANIFEST)
    arrays = {name.removesuffix(".npy"): np.lib.format.read_array(io.BytesIO(data)) for name, data in members.items()}
    if not all(array.dtype.kind in "fiu" and array.dtype.isnative for array in arrays.values()):
        raise ValueError("an array does not hold plain numbers")
    if msgspec.json.decode(text, type=_Manifest).model == "units":
        units = _units(msgspec.json.decode(text, type=_UnitManifest), arrays)
        check_units(units)
        return units
    signature = _signature(msgspec.json.decode(text, type=_SignatureManifest), arrays)
    check_signature(signature)
    return signature


def signature_path(name: PathName) -> Path:
    path = existing(name)
    return existing(path / "model.sig") if path.is_dir() else path


def is_signature_file(path: Path) -> bool:
    """As against a table of weights. A workbook is a zip too."""
    return path.suffix.lower() == ".sig" or (zipfile.is_zipfile(path) and not is_workbook(path))


def load_signature(name: PathName) -> Saved:
    """Read and check a signature file, or the one in a result folder."""
    path = signature_path(name)
    try:
        return _checked(_members(path))
    except InputError:
        raise
    except Exception as error:
        # Zip, JSON and array readers each have many ways to reject bad bytes, and all mean the same to the user.
        cause = f"it lacks {error}" if isinstance(error, KeyError) else error
        raise InputError(
            f"{path}: this is not a signature file, or it is damaged or altered ({cause}). Use an intact model.sig."
        ) from None
