"""What makes a function a command."""

import functools
import inspect
from collections.abc import Callable
from importlib import import_module
from typing import TYPE_CHECKING, Any, Concatenate, ParamSpec, TypeVar

from latentsig.api.declaration import Declaration, declare

if TYPE_CHECKING:
    from latentsig.api.results.base import Result
    from latentsig.api.run import Run

Options = ParamSpec("Options")
Returned = TypeVar("Returned")
Analysed = TypeVar("Analysed", bound="Result")


def declaration_of(name: str) -> Declaration:
    """The declaration of the command with this name."""
    module = import_module(f"latentsig.api.commands.{name}")
    return getattr(module, name).declaration


def _publish(public: Any, declaration: Declaration) -> None:
    """Attach the declaration, and complete the docstring with the shared options."""
    descriptions = {parameter.name: parameter.description for parameter in declaration.parameters}
    public.__doc__ = declaration.docstring.with_parameters(descriptions)
    public.declaration = declaration


def command(function: Callable[Options, Returned]) -> Callable[Options, Returned]:
    """A command that writes its own output."""
    _publish(function, declare(function, inspect.signature(function)))
    return function


def analysis(function: Callable[Concatenate["Run", Options], Analysed]) -> Callable[Options, Analysed]:
    """A command that returns a `Result`. Its first parameter is not an option: it receives the `Run`.

    The run takes care of the recipe with its overrides, the threads and the destination, and writes the result.
    """
    whole = inspect.signature(function)
    run_parameter, *options = whole.parameters.values()
    signature = whole.replace(parameters=options)
    declaration = declare(function, signature)

    @functools.wraps(function)
    def public(*args: Options.args, **kwargs: Options.kwargs) -> Analysed:
        from latentsig.api.arguments import Arguments
        from latentsig.api.run import started

        try:
            bound = signature.bind(*args, **kwargs)
        except TypeError as error:
            raise TypeError(f"{declaration.name}() {error}") from None
        with started(Arguments(declaration, bound.arguments)) as run:
            result = function(run, *args, **kwargs)
            result.deliver()
            return result

    public.__signature__ = signature  # type: ignore[attr-defined]
    public.__annotations__ = {
        name: hint for name, hint in function.__annotations__.items() if name != run_parameter.name
    }
    _publish(public, declaration)
    return public
