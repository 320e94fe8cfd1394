"""What a report is made of. Each command describes its page in these terms, and one template draws them all."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal

from latentsig.analysis.evidence.expression import GeneValues

if TYPE_CHECKING:
    from matplotlib.figure import Figure


@dataclass(frozen=True)
class Chart:
    """Saved as `figures/<name>.svg`. `reading` says under it how to read it."""

    name: str
    title: str
    draw: Callable[[], "Figure"]
    reading: str


@dataclass(frozen=True)
class Table:
    """The result's table of this name, and only `columns`, if given. It opens with its first `rows`, or with all if it
    is `unfolded`."""

    name: str
    caption: str
    columns: Sequence[str] = ()
    unfolded: bool = False
    rows: int = 10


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


@dataclass(frozen=True)
class Expression:
    """Draws whichever of these genes the reader names, with a point for each sample."""

    values: GeneValues
    label: str = "log2 expression"


@dataclass(frozen=True)
class Step:
    """Something to do next, and the command that does it, if there is one."""

    text: str
    command: str = ""


Block = str | Chart | Table | Cards | Expression
Tone = Literal["good", "mixed", "bad", "plain"]
Facts = list[tuple[str, str]]


@dataclass(frozen=True)
class Section:
    title: str
    blocks: Sequence[Block]


@dataclass(frozen=True)
class Page:
    """The first screen is the headline, the answer and the facts, the result's cautions, and the next `steps`."""

    headline: str
    answer: str
    tone: Tone
    facts: Sequence[tuple[str, str]]
    sections: Sequence[Section]
    methods: str
    checklist: Sequence[tuple[str, str]] = ()
    steps: Sequence[Step] = ()

    @property
    def charts(self) -> list[Chart]:
        return [block for section in self.sections for block in section.blocks if isinstance(block, Chart)]

    @property
    def table_names(self) -> list[str]:
        return [block.name for section in self.sections for block in section.blocks if isinstance(block, Table)]
