"""The error for bad input, and the phrases its messages share."""

import difflib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager


class InputError(ValueError):
    """The input cannot be analysed. The message gives the place, the finding and the remedy."""


@contextmanager
def naming_cohort(name: str) -> Iterator[None]:
    """Says which of several cohorts a refusal is about."""
    try:
        yield
    except InputError as error:
        raise InputError(f'Cohort "{name}": {error}') from None


_LONGEST_EXAMPLE = 80


def _clipped(name: str) -> str:
    return name if len(name) <= _LONGEST_EXAMPLE else name[: _LONGEST_EXAMPLE - 3] + "..."


def examples(names: Iterable[object], most: int = 5) -> str:
    """`a, b, c and 12 more`."""
    listed = [_clipped(str(name)) for name in names]
    shown = ", ".join(listed[:most])
    rest = len(listed) - most
    return f"{shown} and {rest:,} more" if rest > 0 else shown


def did_you_mean(name: str, known: Iterable[str], cutoff: float = 0.6) -> str:
    """A sentence that names the closest match, with a leading space, or nothing."""
    folded = {choice.casefold(): choice for choice in known}
    close = difflib.get_close_matches(name.casefold(), folded, n=1, cutoff=cutoff)
    if name and not close:
        close = [choice for choice in folded if name.casefold() in choice]
    return f' Did you mean "{folded[close[0]]}"?' if close else ""


def choose(option: str, value: str, allowed: Iterable[str]) -> str:
    """`value`, if `option` takes it."""
    choices = list(allowed)
    if value not in choices:
        hint = did_you_mean(str(value), choices)
        raise InputError(f'{option} is "{value}".{hint} Use one of: {", ".join(choices)}.')
    return value
