"""A Click command from the declaration of an API function."""

import re
from collections import Counter
from functools import partial
from typing import TYPE_CHECKING, Any

import click

from latentsig.api.declaration import Declaration, Parameter
from latentsig.cli import terminal

if TYPE_CHECKING:
    from click.shell_completion import CompletionItem


def _completions(parameter: Parameter, _context: click.Context, _own: Any, typed: str) -> "list[CompletionItem]":
    from click.shell_completion import CompletionItem

    if parameter.option.is_destination:
        return [CompletionItem(typed, "dir")]
    if parameter.is_input:
        return [CompletionItem(typed, "file")]
    return [CompletionItem(choice) for choice in parameter.choices if choice.startswith(typed)]


def _argument(parameter: Parameter) -> click.Argument:
    return click.Argument(
        [parameter.name],
        required=parameter.required,
        nargs=-1 if parameter.option.repeatable else 1,
        metavar=parameter.option.metavar if parameter.required else f"[{parameter.option.metavar}]",
        shell_complete=partial(_completions, parameter),
    )


def _switch(parameter: Parameter, description: str) -> click.Option:
    """A switch that is neither on nor off by default also has a `--no-` form."""
    flags = parameter.flag
    if parameter.default is None:
        flags += "/--no-" + parameter.flag.removeprefix("--")
    return click.Option([flags], is_flag=True, default=parameter.default, help=description)


def _option(parameter: Parameter, description: str, command: str) -> click.Option:
    """Any value but a number is passed on as text, for the API to check."""
    default: dict[str, Any] = {}
    if parameter.option.shell_default:
        default = {"default": parameter.option.shell_default.format(command=command), "show_default": True}
    if parameter.option.repeatable:
        description += " Repeatable."
    is_number = parameter.types in ((int,), (float,))
    return click.Option(
        [parameter.flag],
        type=parameter.types[0] if is_number else str,
        required=parameter.required,
        multiple=parameter.option.repeatable,
        metavar=parameter.option.metavar,
        help=description,
        shell_complete=partial(_completions, parameter),
        **default,
    )


class DeclaredCommand(click.Command):
    def __init__(self, declaration: Declaration) -> None:
        self.declaration = declaration
        required_first = sorted(declaration.parameters, key=lambda parameter: not parameter.required)
        super().__init__(
            declaration.name,
            callback=self._run,
            params=[self._click_parameter(parameter) for parameter in required_first],
            help=self._help(),
            short_help=declaration.docstring.summary,
        )

    def _with_flags(self, text: str) -> str:
        """Text from a docstring, with each quoted keyword as it is typed."""
        flags = {parameter.name: parameter.flag for parameter in self.declaration.parameters}
        return re.sub(r"`(\w+)`", lambda quoted: flags.get(quoted[1], quoted[1]), text)

    def _click_parameter(self, parameter: Parameter) -> click.Parameter:
        if parameter.is_argument:
            return _argument(parameter)
        description = self._with_flags(parameter.description)
        if parameter.types == (bool,):
            return _switch(parameter, description)
        return _option(parameter, description, self.declaration.name)

    def _help(self) -> str:
        docstring = self.declaration.docstring
        examples = docstring.shell_examples
        heading = "Example:" if len(examples) == 1 else "Examples:"
        # Click does not wrap a paragraph that opens with \b.
        lines = [self._with_flags(docstring.introduction), "", "\b", heading]
        lines += [f"  {example}" for example in examples]
        return "\n".join(lines)

    def format_options(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        arguments = [
            (parameter.option.metavar or parameter.name, self._with_flags(parameter.description))
            for parameter in self.declaration.parameters
            if parameter.is_argument
        ]
        if arguments:
            with formatter.section("Arguments"):
                formatter.write_dl(arguments)
        super().format_options(ctx, formatter)

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        """Refuses an option that is given twice, of which the parser would keep only the last."""
        _, _, given = self.make_parser(ctx).parse_args(list(args))
        rest = super().parse_args(ctx, args)
        for option, times in Counter(given).items():
            if times > 1 and not option.multiple and not ctx.resilient_parsing:
                terminal.refuse(f"{option.opts[0]} is given {times} times. Give it once.")
        return rest

    def _run(self, *, out: str | None, quiet: bool, **parsed: Any) -> None:
        """An option that was not typed is left to the function's own default."""
        keywords = {}
        for name, value in parsed.items():
            if value not in (None, ()):
                keywords[name] = list(value) if isinstance(value, tuple) else value
        terminal.run(self.declaration.name, keywords, out, quiet)
