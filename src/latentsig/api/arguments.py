"""The values of one call, and all that follows from how their options are declared."""

from collections.abc import Mapping
from dataclasses import dataclass, fields
from pathlib import Path
from typing import Any

import numpy as np

from latentsig.api.declaration import Declaration, Excludes, Needs, Overrides, Parameter, flag_of
from latentsig.api.options import DEFAULT_DEVICE, DEFAULT_RECIPE
from latentsig.api.types import PathName, RecipeSource
from latentsig.core.errors import InputError
from latentsig.io.cohorts import conditions_of
from latentsig.io.output.destination import located
from latentsig.io.text.files import is_path

_LONGEST_RECORDED_LIST = 100


@dataclass(frozen=True)
class RunOptions:
    """The shared options that the run itself acts on. A command that lacks one gets its default."""

    recipe: RecipeSource = DEFAULT_RECIPE
    device: str = DEFAULT_DEVICE
    scheduler: str | None = None
    threads: int | None = None
    out: PathName | None = None
    force: bool = False
    quiet: bool = False


def _plain(value: Any) -> Any:
    """An option as JSON can hold it. Data given in memory are named by their type."""
    if value is None or isinstance(value, bool | int | float):
        return value
    if is_path(value) or isinstance(value, np.generic):
        return str(value)
    if isinstance(value, list | tuple) and len(value) <= _LONGEST_RECORDED_LIST:
        return [_plain(item) for item in value]
    return f"<{type(value).__name__}>"


def _is_given(value: Any) -> bool:
    return value is not None and value is not False


def words_of(parameter: Parameter, recorded: Any) -> list[str]:
    """An option as it is typed, from its recorded value."""
    if not _is_given(recorded) or recorded == []:
        return []
    if recorded is True:
        return [parameter.flag]
    items = recorded if isinstance(recorded, list) else [recorded]
    texts = [str(item) for item in items]
    if parameter.is_argument:
        return texts
    if parameter.option.repeatable:
        return [word for text in texts for word in (parameter.flag, text)]
    return [parameter.flag, ",".join(texts)]


class Arguments:
    """Each declared option with its value, in the order of the signature."""

    def __init__(self, declaration: Declaration, passed: Mapping[str, Any]) -> None:
        self.declaration = declaration
        self._values = {one.name: passed.get(one.name, one.default) for one in declaration.parameters}
        self._pairs = [(one, self._values[one.name]) for one in declaration.parameters]

    def run_options(self) -> RunOptions:
        names = [field.name for field in fields(RunOptions) if field.name in self._values]
        return RunOptions(**{name: self._values[name] for name in names})

    def input_names(self) -> list[PathName]:
        """The files and folders that the options name for reading."""
        names = []
        for parameter, value in self._pairs:
            if not parameter.is_input:
                continue
            several = parameter.option.repeatable and isinstance(value, list | tuple)
            sources = value if several else [value]
            built_in = parameter.option.built_in()
            names += [source for source in sources if is_path(source) and source not in built_in]
        return names

    def input_paths(self) -> tuple[Path, ...]:
        return located(self.input_names())

    def settings(self) -> dict[str, Any]:
        """The recipe settings that the options replace."""
        settings = {}
        for parameter, value in self._pairs:
            for override in parameter.marked(Overrides):
                if value is not None and self._applies(override):
                    settings[override.setting] = override.convert(value) if override.convert else value
        return settings

    def _applies(self, override: Overrides) -> bool:
        if override.when is None:
            return True
        other, wanted = override.when
        return bool(self._values[other] == wanted)

    def refuse_idle_options(self) -> None:
        """Refuse an option that would have no effect."""
        given = [parameter for parameter, value in self._pairs if _is_given(value)]
        for parameter in given:
            for needs in parameter.marked(Needs):
                if self._values[needs.other] is None:
                    raise InputError(
                        f"{parameter.flag} has no effect without {flag_of(needs.other)}. Give both, or neither."
                    )
        for parameter in given:
            for excludes in parameter.marked(Excludes):
                if _is_given(self._values[excludes.other]):
                    raise InputError(
                        f"{parameter.flag} does not go with {flag_of(excludes.other)}: {excludes.reason}. Leave one of"
                        " them out."
                    )

    def recorded(self) -> dict[str, Any]:
        """The `options` of `summary.json`."""
        recorded = {name: _plain(value) for name, value in self._values.items()}
        where = self._values.get("where")
        if isinstance(where, Mapping):
            recorded["where"] = [f"{column}={value}" for column, value in conditions_of(where)]
        return recorded
