"""What a report is made of. Each command describes its page in these terms, and one template draws them all."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal

if TYPE_CHECKING:
    from matplotlib.figure import Figure


@dataclass(frozen=True)
class Chart:
    """Saved as `figures/<name>.svg`. `reading` is the one sentence under it."""

    name: str
    draw: Callable[[], "Figure"]
    reading: str


@dataclass(frozen=True)
class Table:
    """Shows the first rows of the result's table of this name, and only `columns`, if given. It scrolls, unless it
    is `unfolded`."""

    name: str
    caption: str
    columns: Sequence[str] = ()
    unfolded: bool = False


@dataclass(frozen=True)
class Card:
    """`badge` says in a word or two whether to trust it, and `tone` colours that."""

    title: str
    badge: str
    tone: "Tone"
    lines: Sequence[tuple[str, str]]


@dataclass(frozen=True)
class Cards:
    cards: Sequence[Card]


Block = str | Chart | Table | Cards
Tone = Literal["good", "mixed", "bad", "plain"]
Facts = list[tuple[str, str]]


@dataclass(frozen=True)
class Section:
    title: str
    blocks: Sequence[Block]


@dataclass(frozen=True)
class Page:
    """The first screen is the headline, the answer and the facts, above the result's cautions."""

    headline: str
    answer: str
    tone: Tone
    facts: Sequence[tuple[str, str]]
    sections: Sequence[Section]
    methods: str
    checklist: Sequence[tuple[str, str]] = ()

    @property
    def charts(self) -> list[Chart]:
        return [block for section in self.sections for block in section.blocks if isinstance(block, Chart)]
