"""What every command does around its analysis: check the destination, keep the record, write the result."""

import hashlib
import logging
import shlex
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

import numpy as np
from threadpoolctl import threadpool_limits

from latentsig.core.arrays import sample_rows
from latentsig.core.cohort import Cohort
from latentsig.core.errors import InputError
from latentsig.core.journal import Input, Journal
from latentsig.core.parallel import Runner
from latentsig.core.recipe import BUILT_IN, Recipe, load_recipe
from latentsig.genes.bundled import GO_BRANCHES
from latentsig.io.cohorts import conditions_of, read_cohort
from latentsig.io.output.destination import check_destination, located
from latentsig.io.output.interrupts import watched
from latentsig.io.output.writers import legible
from latentsig.io.samples.columns import Clinical
from latentsig.io.text.files import PathName, is_path, record

if TYPE_CHECKING:
    from latentsig.api.result import Result

Kind = TypeVar("Kind", bound="Result")

_ARGUMENTS = ("signature", "expr", "units", "query", "names")
_REPEATED = ("where", "sets")
_READING = ("id_column", "where", "group", "scale", "annotation")
# The arguments that can name a file or folder to read.
INPUTS = (
    "annotation", "background", "coexpression", "compare", "disease_genes", "edges", "expr", "measured_annotation",
    "measured_in", "query", "recipe", "samples", "sets", "signature", "sources", "targets", "units", "validate",
    "validate_annotation", "validate_samples",
)  # fmt: skip
_BUNDLED = {"recipe": BUILT_IN, "sets": GO_BRANCHES}
_log = logging.getLogger("latentsig")


def _flag(name: str) -> str:
    return "--" + name.replace("_", "-")


def _plain(value: Any) -> Any:
    """An option as JSON can hold it. Data given in memory are named by their type."""
    if value is None or isinstance(value, bool | int | float):
        return value
    if is_path(value) or isinstance(value, np.generic):
        return str(value)
    if isinstance(value, list | tuple) and len(value) <= 100:
        return [_plain(item) for item in value]
    return f"<{type(value).__name__}>"


def _named_inputs(given: Mapping[str, Any]) -> tuple[Path, ...]:
    names: list[Any] = []
    for option in INPUTS:
        value = given.get(option)
        sources = value if option in _REPEATED and isinstance(value, list | tuple) else [value]
        names += [source for source in sources if is_path(source) and source not in _BUNDLED.get(option, ())]
    return located(names)


def check_out(out: PathName | None, force: bool, inputs: tuple[Path, ...]) -> None:
    if out is not None:
        check_destination(out, force, inputs)
    elif force:
        raise InputError("--force replaces the folder that --out names, and there is no --out. Give both, or neither.")


@dataclass(frozen=True)
class Run:
    """One call of a command. `options` are its arguments in plain form, and `input_paths` what no result replaces."""

    command: str
    options: dict[str, Any]
    recipe: Recipe
    runner: Runner
    journal: Journal
    input_paths: tuple[Path, ...] = ()

    def words(self, *names: str) -> list[str]:
        """These options, or all, as they are typed."""
        words = []
        for name, value in self.options.items():
            flag, values = _flag(name), value if isinstance(value, list) else [value]
            if value is None or value is False or not values or (names and name not in names):
                continue
            if name in _ARGUMENTS:
                words += values
            elif name in _REPEATED:
                words += [word for item in values for word in (flag, item)]
            else:
                words += [flag] if value is True else [flag, ",".join(map(str, values))]
        return [str(word) for word in words]

    @property
    def command_line(self) -> str:
        return shlex.join(["latentsig", self.command, *self.words()])


@dataclass(frozen=True)
class Call:
    """A run in progress, with the arguments as they were given."""

    run: Run
    given: Mapping[str, Any]

    def cohort(self, streamed: bool = False, likely_scale: str | None = None) -> tuple[Cohort, Clinical]:
        """The command's own matrix and sample table."""
        reading = {name: self.given.get(name) for name in _READING}
        cohort = read_cohort(
            self.given["expr"],
            self.given["samples"],
            self.run.journal,
            streamed=streamed,
            likely_scale=likely_scale,
            **reading,
        )
        if not is_path(self.given["expr"]):
            digest = hashlib.sha256(np.ascontiguousarray(cohort.values[sample_rows(len(cohort.samples), 5000)]).data)
            self.run.journal.inputs.append(Input(cohort.source, digest.hexdigest()))
        return cohort, Clinical.of(cohort, self.run.journal, self.given.get("missing"))

    def require(self, needed: str, *options: str) -> None:
        """Refuse any of these options where the one that they qualify is not given."""
        for option in options:
            if self.given[option] is not None and self.given[needed] is None:
                raise InputError(f"{_flag(option)} has no effect without {_flag(needed)}. Give both, or neither.")

    def forbid(self, option: str, other: str, reason: str) -> None:
        """Refuse two options of which one would be ignored."""
        if all(self.given[name] is not None and self.given[name] is not False for name in (option, other)):
            raise InputError(f"{_flag(option)} does not go with {_flag(other)}: {reason}. Leave one of them out.")

    def finish(self, kind: type[Kind], found: Any) -> Kind:
        # Readers also open files that no argument names, such as STRING's protein table.
        read = located(entry.name for entry in self.run.journal.inputs)
        result = kind(**vars(found), run=replace(self.run, input_paths=self.run.input_paths + read))
        if self.given["out"] is not None:
            result.save(self.given["out"], force=self.given["force"])
        for text in () if self.given["quiet"] else self.run.journal.cautions:
            _log.warning(text)
        return result


@contextmanager
def _encodable() -> Iterator[None]:
    """Some libraries cannot take a file name that is not UTF-8."""
    try:
        yield
    except UnicodeEncodeError as error:
        raise InputError(f"{legible(error.object[:200])}: this name is not {error.encoding}. Rename it.") from None


@contextmanager
def started(command: str, given: Mapping[str, Any], settings: Mapping[str, Any] | None = None) -> Iterator[Call]:
    """`given` are the command's arguments, and `settings` the recipe entries that some of them override."""
    with watched(), _encodable():
        call = _checked_call(command, dict(given), settings)
        # One BLAS thread, whatever --threads is: its sums depend on how the work is split.
        with threadpool_limits(1, "blas"):
            yield call


def _checked_call(command: str, given: dict[str, Any], settings: Mapping[str, Any] | None) -> Call:
    journal = Journal()
    inputs = _named_inputs(given)
    check_out(given["out"], given["force"], inputs)
    source = given.get("recipe", "default")
    recipe = load_recipe(source).changed({"seed": given.get("seed"), **(settings or {})})
    if is_path(source) and source not in BUILT_IN:
        record(source, journal)
    runner = Runner(given.get("threads"), given.get("scheduler"), given.get("device", "cpu"), given["quiet"])
    runner.check_scheduler()
    if runner.device == "gpu":
        from latentsig.models.backend import find_device

        find_device(runner.device)
    options = {name: _plain(value) for name, value in given.items()}
    if isinstance(given.get("where"), Mapping):
        options["where"] = [f"{column}={value}" for column, value in conditions_of(given["where"])]
    return Call(Run(command, options, recipe, runner, journal, inputs), given)
