"""What every command does around its analysis: check the destination, keep the record, write the result."""

import hashlib
import logging
import shlex
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, TypeVar

import numpy as np
from threadpoolctl import threadpool_limits

from latentsig.core.cohort import Cohort
from latentsig.core.journal import Input, Journal
from latentsig.core.parallel import Runner
from latentsig.core.recipe import BUILT_IN, Recipe, load_recipe
from latentsig.io.cohorts import conditions_of, read_cohort
from latentsig.io.columns import Clinical
from latentsig.io.output import check_destination
from latentsig.io.text import is_path, record

if TYPE_CHECKING:
    from latentsig.api.result import Result

Kind = TypeVar("Kind", bound="Result")

_ARGUMENTS = ("signature", "expr", "units", "query", "names")
_REPEATED = ("where", "sets")
_READING = ("id_column", "where", "group", "scale", "annotation")
_log = logging.getLogger("latentsig")


def _plain(value: Any) -> Any:
    """An option as JSON can hold it. Data given in memory are named by their type."""
    if value is None or isinstance(value, bool | int | float):
        return value
    if is_path(value) or isinstance(value, np.generic):
        return str(value)
    if isinstance(value, list | tuple) and len(value) <= 100:
        return [_plain(item) for item in value]
    return f"<{type(value).__name__}>"


@dataclass(frozen=True)
class Run:
    """One call of a command. `options` are its arguments in plain form."""

    command: str
    options: dict[str, Any]
    recipe: Recipe
    runner: Runner
    journal: Journal

    def words(self, *names: str) -> list[str]:
        """These options, or all, as they are typed."""
        words = []
        for name, value in self.options.items():
            flag, values = "--" + name.replace("_", "-"), value if isinstance(value, list) else [value]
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

    def cohort(self, streamed: bool = False) -> tuple[Cohort, Clinical]:
        """The command's own matrix and sample table."""
        reading = {name: self.given.get(name) for name in _READING}
        cohort = read_cohort(self.given["expr"], self.given["samples"], self.run.journal, streamed=streamed, **reading)
        if not is_path(self.given["expr"]):
            digest = hashlib.sha256(np.ascontiguousarray(cohort.values[:: max(1, len(cohort.samples) // 5000)]).data)
            self.run.journal.inputs.append(Input(cohort.source, digest.hexdigest()))
        return cohort, Clinical.of(cohort, self.run.journal)

    def finish(self, kind: type[Kind], found: Any) -> Kind:
        result = kind(**vars(found), run=self.run)
        if self.given["out"] is not None:
            result.save(self.given["out"], force=self.given["force"])
        for text in () if self.given["quiet"] else self.run.journal.cautions:
            _log.warning(text)
        return result


@contextmanager
def started(command: str, given: Mapping[str, Any], settings: Mapping[str, Any] | None = None) -> Iterator[Call]:
    """`given` are the command's arguments, and `settings` the recipe entries that some of them override."""
    given, journal = dict(given), Journal()
    if given["out"] is not None:
        check_destination(given["out"], given["force"])
    source = given.get("recipe", "default")
    recipe = load_recipe(source).changed({"seed": given.get("seed"), **(settings or {})})
    if is_path(source) and source not in BUILT_IN:
        record(source, journal)
    runner = Runner(given.get("threads"), given.get("scheduler"), given.get("device", "cpu"), given["quiet"])
    options = {name: _plain(value) for name, value in given.items()}
    if isinstance(given.get("where"), Mapping):
        options["where"] = [f"{column}={value}" for column, value in conditions_of(given["where"])]
    # One BLAS thread, whatever --threads is: its sums depend on how the work is split.
    with threadpool_limits(1, "blas"):
        yield Call(Run(command, options, recipe, runner, journal), given)
