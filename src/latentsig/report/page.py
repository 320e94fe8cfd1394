"""What a report is made of. Each command describes its page in these terms, and one template draws them all."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal

import pandas as pd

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
    """Saved whole as `<name>.tsv`. The page shows its first rows, if it has a caption, and only `columns`, if given."""

    name: str
    frame: pd.DataFrame
    caption: str = ""
    columns: Sequence[str] = ()


Block = str | Chart | Table
Tone = Literal["good", "mixed", "bad", "plain"]


@dataclass(frozen=True)
class Section:
    """A section that is not `shown` only saves its tables."""

    title: str
    blocks: Sequence[Block]
    shown: bool = True


@dataclass(frozen=True)
class Page:
    """The first screen is the headline, the answer, the facts and the cautions."""

    headline: str
    answer: str
    tone: Tone
    facts: Sequence[tuple[str, str]]
    sections: Sequence[Section]
    methods: str
    cautions: Sequence[str] = ()
    checklist: Sequence[tuple[str, str]] = ()

    @property
    def tables(self) -> list[Table]:
        return [block for section in self.sections for block in section.blocks if isinstance(block, Table)]

    @property
    def charts(self) -> list[Chart]:
        return [
            block for section in self.sections if section.shown for block in section.blocks if isinstance(block, Chart)
        ]
