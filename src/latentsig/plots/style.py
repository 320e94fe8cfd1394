"""One look for all figures: the Okabe-Ito palette, which colour-blind readers can tell apart, and plain text.

Matplotlib takes longer to load than many commands take to run, so it is imported only where it is used.
"""

from __future__ import annotations

import io
import math
import warnings
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from latentsig.core.arrays import Array

if TYPE_CHECKING:
    from matplotlib.figure import Figure

BLUE = "#0072B2"
ORANGE = "#D55E00"
GREY = "#9AA0A6"
DARK = "#202124"
_PALETTE = (BLUE, "#E69F00", "#009E73", "#CC79A7", "#56B4E9", ORANGE, DARK, "#F0E442")
RISK_COLOURS = {"low": BLUE, "middle": "#6B7075", "high": ORANGE}
HALF = 4.7
WIDE = 9.6
# Beyond this many, points are drawn small and as a bitmap.
MANY_POINTS = 1500
_TITLE_HEIGHT = 0.25

_STYLE: dict[Any, Any] = {
    "font.size": 9,
    "font.family": "sans-serif",
    "font.sans-serif": ["DejaVu Sans", "Verdana", "Arial"],
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.titlesize": 9,
    "axes.formatter.use_mathtext": False,
    "legend.frameon": False,
    "legend.fontsize": 8,
    "text.parse_math": False,
    "text.usetex": False,
    "svg.fonttype": "none",
    "svg.hashsalt": "latentsig",
}


@dataclass(frozen=True)
class Picture:
    """`points` has a row for each of the `names`: its place, as shares of the width and of the height from the top."""

    svg: bytes
    width: float
    names: list[str]
    points: Array

    @property
    def is_wide(self) -> bool:
        return self.width > HALF


def drawn(draw: Callable[[], Figure], title: str = "") -> Figure:
    from matplotlib import rc_context

    with rc_context(_STYLE):
        figure = draw()
        if title:
            figure.set_figheight(figure.get_figheight() + _TITLE_HEIGHT)
            figure.suptitle(short(title, 110), x=0.01, ha="left", fontsize=10, fontweight="bold")
        return figure


def picture(draw: Callable[[], Figure], title: str) -> Picture:
    """Text stays editable. Only clouds of points and heatmap cells are bitmaps."""
    from matplotlib import rc_context

    out = io.BytesIO()
    with rc_context(_STYLE), warnings.catch_warnings():
        # The viewer's fonts draw the text, so a letter that the layout font lacks does no harm.
        warnings.filterwarnings("ignore", "Glyph .* missing")
        figure = drawn(draw, title)
        figure.savefig(out, format="svg", dpi=200, metadata={"Date": None, "Creator": None})
    names: list[str] = []
    places = [np.empty((0, 2))]
    for axes in figure.axes:
        for own, xy in vars(axes).get("named_points", ()):
            names += own
            places.append((axes.transData - figure.transFigure).transform(xy) * [1, -1] + [0, 1])
    return Picture(out.getvalue(), figure.get_figwidth(), names, np.vstack(places))


def identify(axes: Any, x: Any, y: Any, names: Iterable[object] | None) -> None:
    """Let a reader of the report look these points up."""
    if names is not None:
        vars(axes).setdefault("named_points", []).append((list(map(str, names)), np.column_stack([x, y])))


def new_figure(width: float, height: float) -> Figure:
    from matplotlib.figure import Figure

    return Figure((width, height), layout="constrained")


def swatch(colour: Any, label: str) -> Any:
    """An entry for a legend."""
    from matplotlib.patches import Patch

    return Patch(color=colour, label=label)


def canvas(height: float = 3.4, width: float = HALF) -> tuple[Figure, Any]:
    figure = new_figure(width, height)
    return figure, figure.subplots()


def panels(count: int, most_columns: int = 3, height: float = 2.6) -> tuple[Figure, list[Any]]:
    """`count` axes in rows; two or more make a wide figure."""
    rows = math.ceil(count / most_columns)
    columns = math.ceil(count / rows)
    width = HALF if count == 1 else WIDE
    figure = new_figure(width, max(3.2, height * rows))
    return figure, [figure.add_subplot(rows, columns, i + 1) for i in range(count)]


def colours(count: int, ordered: bool = False) -> list[Any]:
    """Ordered levels darken toward red, since the last is usually the worst."""
    from matplotlib import colormaps

    if ordered:
        return [colormaps["YlOrRd"](0.2 + 0.78 * i / max(1, count - 1)) for i in range(count)]
    if count > len(_PALETTE):
        return [colormaps["viridis"](0.9 * i / max(1, count - 1)) for i in range(count)]
    return list(_PALETTE[:count])


def short(name: object, most: int = 24, ending: bool = True) -> str:
    """A label that fits. It keeps its `ending` and loses its middle, since names often differ at their ends."""
    text = "".join(letter if letter.isprintable() else " " for letter in str(name))
    if len(text) <= most:
        return text
    if not ending:
        return f"{text[: most - 1]}\u2026"
    head = most * 2 // 3
    tail = most // 3 - 1
    return f"{text[:head]}\u2026{text[-tail:]}"


def name_rows(axes: Any, names: Iterable[object], most: int = 24, ending: bool = True) -> None:
    """Label rows 0, 1, ... from the top."""
    labels = [short(name, most, ending) for name in names]
    axes.set_yticks(range(len(labels)), labels)
    axes.set_ylim(len(labels) - 0.5, -0.5)
    axes.tick_params(axis="y", length=0)


def name_columns(axes: Any, names: Iterable[object], room: int = 28) -> None:
    """Label columns 0, 1, ...; slanted if they need more than `room` characters."""
    labels = [short(name, 18) for name in names]
    crowded = len(labels) * (max(map(len, labels)) + 1) > room
    slant: dict[str, Any]
    if not crowded:
        slant = {}
    elif len(labels) > room / 4:
        slant = {"rotation": 90}
    else:
        slant = {"rotation": 40, "ha": "right", "rotation_mode": "anchor"}
    axes.set_xticks(range(len(labels)), labels, **slant)


def boxes(axes: Any, groups: list[Any], fills: list[Any], horizontal: bool = False) -> None:
    drawn_boxes = axes.boxplot(
        groups,
        positions=range(len(groups)),
        widths=0.6,
        patch_artist=True,
        showcaps=False,
        orientation="horizontal" if horizontal else "vertical",
        medianprops={"color": DARK},
        flierprops={"marker": ".", "markersize": 3, "markeredgecolor": GREY},
    )
    for box, fill in zip(drawn_boxes["boxes"], fills, strict=True):
        box.set(facecolor=(fill, 0.6), linewidth=0.8)


def points(axes: Any, x: Any, y: Any, colour: Any = BLUE, among: int = 0, names: Any = None) -> None:
    """`among` is the number of points in the whole figure, if these are only some."""
    identify(axes, x, y, names)
    many = max(len(x), among) > MANY_POINTS
    axes.plot(x, y, "o", color=colour, markersize=2 if many else 4, markeredgewidth=0, alpha=0.65, rasterized=many)
