"""The error for bad input, and the phrases its messages share."""

import difflib
from collections.abc import Iterable


class InputError(ValueError):
    """The input cannot be analysed. The message gives the place, the finding and the remedy."""


def examples(names: Iterable[object], most: int = 5) -> str:
    """`a, b, c and 12 more`."""
    listed = [name if len(name) <= 80 else name[:77] + "..." for name in map(str, names)]
    rest = len(listed) - most
    return ", ".join(listed[:most]) + (f" and {rest:,} more" if rest > 0 else "")


def did_you_mean(name: str, known: Iterable[str]) -> str:
    """A sentence that names the closest match, with a leading space, or nothing."""
    folded = {choice.casefold(): choice for choice in known}
    close = difflib.get_close_matches(name.casefold(), folded, n=1)
    close = close or [choice for choice in folded if name and name.casefold() in choice]
    return f' Did you mean "{folded[close[0]]}"?' if close else ""


def choose(option: str, value: str, allowed: Iterable[str]) -> str:
    """`value`, if `option` takes it."""
    choices = list(allowed)
    if value not in choices:
        raise InputError(f'{option} is "{value}".{did_you_mean(str(value), choices)} Use one of: {", ".join(choices)}.')
    return value
