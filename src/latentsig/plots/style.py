"""One look for all figures: the Okabe-Ito palette, which colour-blind readers can tell apart, and plain text."""

import io
import math
import warnings
from collections.abc import Callable, Iterable
from typing import Any

import matplotlib as mpl
from matplotlib.figure import Figure

BLUE = "#0072B2"
ORANGE = "#D55E00"
GREY = "#9AA0A6"
DARK = "#202124"
_PALETTE = (BLUE, "#E69F00", "#009E73", "#CC79A7", "#56B4E9", ORANGE, DARK, "#F0E442")
HALF = 4.7
WIDE = 9.6
# Beyond this many, points are drawn small and as a bitmap.
MANY_POINTS = 1500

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


def drawn(draw: Callable[[], Figure]) -> Figure:
    with mpl.rc_context(_STYLE):
        return draw()


def svg(draw: Callable[[], Figure]) -> bytes:
    """Text stays editable. Only clouds of points and heatmap cells are bitmaps."""
    out = io.BytesIO()
    with mpl.rc_context(_STYLE), warnings.catch_warnings():
        # The viewer's fonts draw the text, so a letter that the layout font lacks does no harm.
        warnings.filterwarnings("ignore", "Glyph .* missing")
        draw().savefig(out, format="svg", dpi=200, metadata={"Date": None, "Creator": None})
    return out.getvalue()


def canvas(height: float = 3.4, width: float = HALF) -> tuple[Figure, Any]:
    figure = Figure((width, height), layout="constrained")
    return figure, figure.subplots()


def panels(count: int, most_columns: int = 3, height: float = 2.6) -> tuple[Figure, list[Any]]:
    """`count` axes in rows; two or more make a wide figure."""
    rows = math.ceil(count / most_columns)
    columns = math.ceil(count / rows)
    width = HALF if count == 1 else WIDE
    figure = Figure((width, max(3.2, height * rows)), layout="constrained")
    return figure, [figure.add_subplot(rows, columns, i + 1) for i in range(count)]


def colours(count: int, ordered: bool = False) -> list[Any]:
    if ordered or count > len(_PALETTE):
        return [mpl.colormaps["viridis"](0.9 * i / max(1, count - 1)) for i in range(count)]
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
        box.set(facecolor=mpl.colors.to_rgba(fill, 0.6), linewidth=0.8)


def points(axes: Any, x: Any, y: Any, colour: Any = BLUE, among: int = 0) -> None:
    """`among` is the number of points in the whole figure, if these are only some."""
    many = max(len(x), among) > MANY_POINTS
    axes.plot(x, y, "o", color=colour, markersize=2 if many else 4, markeredgewidth=0, alpha=0.65, rasterized=many)
