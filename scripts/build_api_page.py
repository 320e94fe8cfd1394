"""Writes docs/api.md from the docstrings. Usage: python scripts/build_api_page.py"""

import dataclasses
import inspect
import re
from collections import Counter
from pathlib import Path

import latentsig

PAGE = Path(__file__).parents[1] / "docs" / "api.md"
# An option with the same description in so many functions is described once.
SHARED_BY = 4


def sections(docstring):
    """A NumPy docstring's parts by heading. The opening text has the heading ""."""
    opening, *rest = re.split(r"^(\w+)\n-+\n", docstring, flags=re.MULTILINE)
    return {"": opening} | dict(zip(rest[::2], rest[1::2], strict=True))


def entries(section):
    pairs = re.findall(r"^(\S.*)\n((?:    .*\n?)+)", section, re.MULTILINE)
    return [(name, " ".join(text.split())) for name, text in pairs]


def table(rows):
    cells = [f"| `{name}` | {text.replace('|', chr(92) + '|')} |" for name, text in rows]
    return "\n".join(["| Parameter | Meaning |", "|---|---|", *cells])


def call(name, value):
    plain = [one.replace(annotation=one.empty) for one in inspect.signature(value).parameters.values()]
    return f"`latentsig.{name}{inspect.Signature(plain)}`"


def describe_function(name, value, shared):
    parts = sections(inspect.getdoc(value))
    own = [row for row in entries(parts.get("Parameters", "")) if row not in shared]
    returns = [f"Returns `{kind}`: {text}" for kind, text in entries(parts.get("Returns", ""))]
    return [f"### {name}", call(name, value), parts[""].strip(), *([table(own)] if own else []), *returns]


def describe_class(name, value):
    blocks = [f"### {name}", inspect.getdoc(value)]
    if hasattr(value, "get_params"):
        blocks.insert(1, call(name, value))
    elif dataclasses.is_dataclass(value):
        fields = [field.name for field in dataclasses.fields(value) if field.name != "run"]
        blocks.append("Fields: " + ", ".join(f"`{field}`" for field in fields) + ".")
    return blocks


def page():
    public = {name: getattr(latentsig, name) for name in latentsig.__all__}
    functions = {name: value for name, value in public.items() if inspect.isfunction(value)}
    described = Counter(
        row for value in functions.values() for row in entries(sections(inspect.getdoc(value)).get("Parameters", ""))
    )
    shared = [row for row, times in described.items() if times >= SHARED_BY]
    blocks = [
        "# API reference",
        "`scripts/build_api_page.py` writes this page from the docstrings. [Python](python.md) shows the API in use.",
        "## Parameters that many functions share",
        table(shared),
        "## Functions",
    ]
    for name, value in functions.items():
        blocks += describe_function(name, value, shared)
    blocks.append("## Classes")
    for name, value in public.items():
        if name not in functions:
            blocks += describe_class(name, value)
    return "\n\n".join(blocks) + "\n"


if __name__ == "__main__":
    PAGE.write_text(page())
