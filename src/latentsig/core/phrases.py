"""Numbers in sentences."""

from typing import SupportsInt


def count(number: SupportsInt, noun: str) -> str:
    """`1 gene`, or `1,200 genes`."""
    return f"{int(number):,} {noun}{agreeing(number, '', 's')}"


def agreeing(number: SupportsInt, singular: str, plural: str) -> str:
    """The form of a word that agrees with so many subjects."""
    return singular if int(number) == 1 else plural
