"""A command's options, as its function's signature and docstring declare them.

What a plain type cannot say goes in `Annotated`: how the option is typed (`Option`), the recipe setting that it
replaces (`Overrides`), and the options that it `Needs` or `Excludes`.
"""

import inspect
from collections.abc import Callable, Collection
from os import PathLike
from types import NoneType, UnionType
from typing import Annotated, Any, Literal, NamedTuple, TypeVar, Union, get_args, get_origin

from latentsig.api.docstrings import Docstring

Mark = TypeVar("Mark")


class Option(NamedTuple):
    """How an option is typed and, if commands share it, described. A command's docstring may describe it otherwise."""

    metavar: str | None = None
    description: str = ""
    # The command line takes it several times, where other lists are joined by commas.
    repeatable: bool = False
    # On the command line it is an argument without a flag, though it may be left out.
    positional: bool = False
    # It says which cohort to read, or how.
    reads_cohort: bool = False
    # Its path is written, where every other path is an input.
    is_destination: bool = False
    # The default on the command line, where that differs from Python's. `{command}` stands for the command's name.
    shell_default: str | None = None
    # Gives the values that name bundled data, and so no file.
    built_in: Callable[[], Collection[str]] = tuple


class Overrides(NamedTuple):
    """The option, if given, replaces this dotted recipe setting; with `when`, only if that option has that value."""

    setting: str
    convert: Callable[[Any], Any] | None = None
    when: tuple[str, str] | None = None


class Needs(NamedTuple):
    """The option has no effect without this other, and is refused."""

    other: str


class Excludes(NamedTuple):
    """The option is refused beside this other, since one of them would be ignored."""

    other: str
    reason: str


def flag_of(name: str) -> str:
    return "--" + name.replace("_", "-")


class Parameter(NamedTuple):
    """One option of one command. `types` are the members of its union, without None."""

    name: str
    types: tuple[Any, ...]
    default: Any
    is_argument: bool
    description: str
    option: Option
    marks: tuple[object, ...]

    @property
    def flag(self) -> str:
        return flag_of(self.name)

    @property
    def required(self) -> bool:
        return self.default is inspect.Parameter.empty

    @property
    def is_input(self) -> bool:
        """Whether it can name a file or folder to read."""
        return PathLike[str] in self.types and not self.option.is_destination

    @property
    def choices(self) -> list[str]:
        literals = [member for member in self.types if get_origin(member) is Literal]
        return [value for literal in literals for value in get_args(literal)]

    def marked(self, kind: type[Mark]) -> list[Mark]:
        return [mark for mark in self.marks if isinstance(mark, kind)]


class Declaration(NamedTuple):
    name: str
    docstring: Docstring
    parameters: tuple[Parameter, ...]


def _parameter(declared: inspect.Parameter, namespace: dict[str, Any], docstring_says: str | None) -> Parameter:
    # `typing.get_type_hints` would also resolve the quoted names, and so import the whole library.
    hint = eval(declared.annotation, namespace)
    marks: list[object] = []
    if get_origin(hint) is Annotated:
        hint, *marks = get_args(hint)
    members = get_args(hint) if get_origin(hint) in (Union, UnionType) else (hint,)
    option = next((mark for mark in reversed(marks) if isinstance(mark, Option)), Option())
    return Parameter(
        name=declared.name,
        types=tuple(member for member in members if member is not NoneType),
        default=declared.default,
        is_argument=declared.kind is not declared.KEYWORD_ONLY
        and (option.positional or declared.default is declared.empty),
        description=docstring_says or option.description,
        option=option,
        marks=tuple(marks),
    )


def declare(function: Callable[..., Any], signature: inspect.Signature) -> Declaration:
    """The function's module must postpone its annotations, which also keeps them short in `help()`."""
    docstring = Docstring.parse(function.__doc__)
    described = docstring.parameters
    parameters = [
        _parameter(declared, function.__globals__, described.get(name))
        for name, declared in signature.parameters.items()
    ]
    return Declaration(function.__name__, docstring, tuple(parameters))
