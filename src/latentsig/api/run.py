"""What every analysis does first: check the destination, settle the recipe and start the record."""

import shlex
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from latentsig.api.arguments import Arguments, words_of
from latentsig.core.errors import InputError
from latentsig.core.journal import Journal
from latentsig.core.parallel import Runner, meanwhile, within
from latentsig.core.recipe import BUILT_IN, Recipe, load_recipe
from latentsig.genes.index import official_names
from latentsig.io.output.destination import check_destination
from latentsig.io.output.interrupts import watched
from latentsig.io.output.writers import legible
from latentsig.io.text.files import PathName, record

_LARGEST_KEPT = 30 << 20


@dataclass(frozen=True)
class Run:
    """One call of a command.

    `options` are its arguments in plain form, for the record. `words` are those as they are typed, and `cohort_words`
    the ones that say which cohort to read. No result replaces any of the `input_paths`.
    """

    command: str
    options: dict[str, Any]
    words: tuple[str, ...]
    cohort_words: tuple[str, ...]
    recipe: Recipe
    runner: Runner
    journal: Journal
    input_paths: tuple[Path, ...]
    typed_paths: tuple[str, ...]
    out: PathName | None
    force: bool

    @property
    def command_line(self) -> str:
        return shlex.join(["latentsig", self.command, *self.words])

    @property
    def paths(self) -> list[str]:
        """Files and folders as they were typed, and as they were read."""
        return [*self.typed_paths, *map(str, self.input_paths), *(entry.name for entry in self.journal.inputs)]

    def with_settings(self, settings: Mapping[str, Any]) -> "Run":
        return replace(self, recipe=self.recipe.changed(settings))


def check_out(out: PathName | None, force: bool, inputs: tuple[Path, ...]) -> None:
    if out is not None:
        check_destination(out, force, inputs)
    elif force:
        raise InputError("--force replaces the folder that --out names, and there is no --out. Give both, or neither.")


def _checked_run(arguments: Arguments) -> Run:
    shared = arguments.run_options()
    inputs = arguments.input_paths()
    check_out(shared.out, shared.force, inputs)

    journal = Journal()
    recipe = load_recipe(shared.recipe).changed(arguments.settings())
    if not isinstance(shared.recipe, Recipe) and shared.recipe not in BUILT_IN:
        record(shared.recipe, journal)

    runner = Runner(shared.threads, shared.scheduler, shared.device, shared.quiet)
    runner.check_scheduler()
    if runner.device == "gpu":
        from latentsig.models.backend import find_device

        find_device(runner.device)

    options = arguments.recorded()
    arguments.refuse_idle_options()
    words = []
    cohort_words = []
    for parameter in arguments.declaration.parameters:
        typed = words_of(parameter, options[parameter.name])
        words += typed
        if parameter.option.reads_cohort:
            cohort_words += typed
    return Run(
        command=arguments.declaration.name,
        options=options,
        words=tuple(words),
        cohort_words=tuple(cohort_words),
        recipe=recipe,
        runner=runner,
        journal=journal,
        input_paths=inputs,
        typed_paths=tuple(str(name) for name in (*arguments.input_names(), shared.out) if name is not None),
        out=shared.out,
        force=shared.force,
    )


@contextmanager
def _encodable() -> Iterator[None]:
    """Some libraries cannot take a file name that is not UTF-8."""
    try:
        yield
    except UnicodeEncodeError as error:
        raise InputError(f"{legible(error.object[:200])}: this name is not {error.encoding}. Rename it.") from None


def _keep_freed_memory() -> None:
    """glibc hands every freed array back to the system until it has seen a larger one freed (see mallopt). Fetching
    their pages again is a twentieth of a run."""
    bytes(_LARGEST_KEPT)


@contextmanager
def started(arguments: Arguments) -> Iterator[Run]:
    with watched(), _encodable():
        run = _checked_run(arguments)
        _keep_freed_memory()
        if run.command != "predict" or run.options["outcome"]:
            # Loads SciPy's own BLAS, which the limit would otherwise miss. Scoring alone has no use for it.
            import scipy.special  # noqa: F401
        with within(run.runner.threads):
            meanwhile(official_names)
            yield run
