"""The record of one run: what was read, and every repair, guess and caution."""

from concurrent.futures import Future
from dataclasses import dataclass, field


@dataclass(frozen=True)
class Input:
    """A large file's checksum is computed while the analysis goes on."""

    name: str
    checksum: str | Future[str]

    @property
    def sha256(self) -> str:
        return self.checksum if isinstance(self.checksum, str) else self.checksum.result()


@dataclass
class Journal:
    """`notes` are repairs and guesses. `decisions` are those among them that shape the analysis, such as who is in it.
    They are shown with every result, as are the `cautions`, which undermine it. `routine` are the decisions that
    nearly every run makes."""

    inputs: list[Input] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    decisions: list[str] = field(default_factory=list)
    cautions: list[str] = field(default_factory=list)
    routine: set[str] = field(default_factory=set)

    def note(self, text: str) -> None:
        if text not in self.notes:
            self.notes.append(text)

    def decide(self, text: str, routine: bool = False) -> None:
        self.note(text)
        if routine:
            self.routine.add(text)
        if text not in self.decisions:
            self.decisions.append(text)

    def caution(self, text: str) -> None:
        if text not in self.cautions:
            self.cautions.append(text)

    def absorb(self, other: "Journal") -> None:
        """Add what another journal holds and this one lacks."""
        known = {entry.name for entry in self.inputs}
        self.inputs.extend(entry for entry in other.inputs if entry.name not in known)
        for text in other.notes:
            self.note(text)
        for text in other.decisions:
            self.decide(text, text in other.routine)
        for text in other.cautions:
            self.caution(text)
