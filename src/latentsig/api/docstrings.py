"""NumPy-style docstrings, taken apart and put together."""

import inspect
import re
import textwrap
from collections.abc import Mapping
from typing import NamedTuple

_HEADING = re.compile(r"^(\w+)\n-{3,}\n", re.MULTILINE)
_ENTRY = re.compile(r"^(\w+).*\n((?: {4}.*\n?)+)", re.MULTILINE)
_INDENT = "    "


class Docstring(NamedTuple):
    """`introduction` is the text before the first heading, and `sections` the text under each."""

    introduction: str
    sections: dict[str, str]

    @classmethod
    def parse(cls, text: str | None) -> "Docstring":
        introduction, *rest = _HEADING.split(inspect.cleandoc(text or ""))
        bodies = [body.strip() for body in rest[1::2]]
        return cls(introduction.strip(), dict(zip(rest[::2], bodies, strict=True)))

    @property
    def summary(self) -> str:
        return self.introduction.partition("\n")[0]

    @property
    def parameters(self) -> dict[str, str]:
        """Each one's description, on one line."""
        entries = _ENTRY.findall(self.sections.get("Parameters", ""))
        return {name: " ".join(text.split()) for name, text in entries}

    @property
    def shell_examples(self) -> list[str]:
        lines = [line.strip() for line in self.sections.get("Examples", "").splitlines()]
        return [line for line in lines if line.startswith("latentsig ")]

    def with_parameters(self, descriptions: Mapping[str, str]) -> str:
        """The whole text, with these as its parameters."""
        entries = [f"{name}\n{textwrap.indent(text, _INDENT)}" for name, text in descriptions.items()]
        sections = {"Parameters": "", **self.sections}
        sections["Parameters"] = "\n".join(entries)
        parts = [f"{heading}\n{'-' * len(heading)}\n{body}" for heading, body in sections.items()]
        return "\n\n".join([self.introduction, *parts])
