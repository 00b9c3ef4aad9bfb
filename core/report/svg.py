"""The one figure style, drawn by matplotlib."""

import io
import math
import string
from dataclasses import replace
from typing import Any

import matplotlib
import matplotlib.figure
import numpy as np
from matplotlib import patches, ticker
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.layout_engine import ConstrainedLayoutEngine
from matplotlib.lines import Line2D
from matplotlib.path import Path

from core.report.charts import Axis, Chart, Figure, Guide, Map, Series
from core.report.document import SIMULATED_NOTICE

# Okabe and Ito's colours, in an order that also alternates dark and light.
_COLOURS = ("#111111", "#0072B2", "#E69F00", "#009E73", "#CC79A7")
_DASHES: tuple[Any, ...] = ("-", (0, (5, 2)), (0, (1, 1.2)), (0, (5, 1.5, 1, 1.5)), (0, (2.5, 1)))
_MARKERS = ("o", "s", "^", "D", "v")
_SETTINGS: Any = {
    "svg.fonttype": "none",
    "svg.hashsalt": "plainview",
    "text.parse_math": False,
    "font.size": 9,
    "font.sans-serif": ["DejaVu Sans", "Verdana", "Arial"],
    "axes.titlesize": 9.5,
    "axes.titlelocation": "left",
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.axisbelow": True,
    "grid.color": "#e8e8e8",
    "legend.fontsize": 8,
    "legend.framealpha": 0.85,
    "legend.edgecolor": "none",
}


def figure_svg(figure: Figure, simulated: bool) -> bytes:
    columns = min(2, len(figure.panels))
    rows = math.ceil(len(figure.panels) / columns)
    with matplotlib.rc_context(_SETTINGS):
        size = (9 if columns > 1 else 6.2, max(map(_height, figure.panels)) * rows)
        canvas = matplotlib.figure.Figure(figsize=size)
        for number, panel in enumerate(figure.panels):
            axes = canvas.add_subplot(rows, columns, number + 1)
            axes.set_title(f"({string.ascii_lowercase[number % 26]}) {panel.title}" if columns > 1 else panel.title)
            if isinstance(panel, Map):
                _draw_map(axes, panel)
            else:
                _draw_chart(axes, panel)
        if simulated:
            canvas.suptitle(SIMULATED_NOTICE, color="#a33c00", fontweight="bold", fontsize=9)
        # Laid out here, since savefig would draw everything one more time to do it.
        ConstrainedLayoutEngine().execute(canvas)
        drawing = io.BytesIO()
        canvas.savefig(drawing, format="svg", metadata={"Date": None, "Creator": None})
    return drawing.getvalue()


def plot(chart: Chart, axes: Axes | None = None) -> Axes:
    """For a script or a notebook: on these axes, or on those of a new figure of pyplot's."""
    from matplotlib import pyplot  # slow to import, and reports do without it

    with matplotlib.rc_context(_SETTINGS):
        axes = axes or pyplot.figure(figsize=(6.2, _height(chart)), layout="constrained").add_subplot()
        axes.set_title(chart.title)
        _draw_chart(axes, chart)
    return axes


def _height(panel: Chart | Map) -> float:
    return 1.3 + 0.19 * max(5, len(panel.x.categories)) if isinstance(panel, Chart) and panel.sideways else 4.1


def _say_too_few(axes: Axes) -> None:
    axes.text(0.5, 0.5, "Too few to show", ha="center", transform=axes.transAxes)
    axes.set_axis_off()


def _draw_chart(axes: Axes, chart: Chart) -> None:
    drawn = [series for series in chart.series if np.isfinite(np.add(series.x, series.y)).any()]
    if not drawn:
        _say_too_few(axes)
        return
    across, upward = (chart.y, chart.x) if chart.sideways else (chart.x, chart.y)
    axes.set(xscale="log" if across.log else "linear", yscale="log" if upward.log else "linear")
    largest = max((size for series in drawn for size in series.sizes), default=1)
    keys: list[Artist] = [_draw_series(axes, series, largest, chart.sideways) for series in drawn]
    keys += [_draw_guide(axes, replace(g, x=g.y, y=g.x) if chart.sideways else g) for g in chart.guides]
    _label_axis(axes.xaxis, across, axes.set_xlim(*across.limits))
    _label_axis(
        axes.yaxis, upward, axes.set_ylim(*((len(upward.categories) - 0.5, -0.5) if chart.sideways else upward.limits))
    )
    axes.grid(True)
    if named := [key for key in keys if str(key.get_label())[:1] not in ("", "_")]:
        axes.legend(handles=named)


def _draw_series(axes: Axes, series: Series, largest: float, sideways: bool) -> Line2D:
    colour, marker = _COLOURS[series.style], _MARKERS[series.style]
    if series.joined:
        if len(series.low):
            axes.fill_between(series.x, series.low, series.high, color=colour, alpha=0.14, linewidth=0)
        return axes.plot(series.x, series.y, color=colour, linestyle=_DASHES[series.style], label=series.label)[0]
    if len(series.low):
        (axes.hlines if sideways else axes.vlines)(series.x, series.low, series.high, color=colour, linewidth=0.9)
    areas = 5 + 170 * np.asarray(series.sizes) / largest if len(series.sizes) else 20
    fill = (colour, 0.3 if len(series.sizes) else 1.0)
    x, y = (series.y, series.x) if sideways else (series.x, series.y)
    axes.scatter(x, y, areas, marker=marker, facecolor=fill, edgecolor=colour, linewidth=0.7)
    return Line2D([], [], color=colour, marker=marker, markerfacecolor=fill, linestyle="", label=series.label)


def _draw_guide(axes: Axes, guide: Guide) -> Artist:
    if guide.x is not None and guide.shaded_to is not None:
        shading: dict[str, Any] = {
            "facecolor": "#eeeeee",
            "edgecolor": "#aaaaaa",
            "hatch": "//",
            "linewidth": 0,
            "zorder": 0,
        }
        return axes.axvspan(guide.x, guide.shaded_to, label=guide.label, **shading)
    look: dict[str, Any] = {"color": "#777777", "linewidth": 0.8, "label": guide.label, "zorder": 1}
    if guide.style is not None:
        look |= {"color": _COLOURS[guide.style], "linestyle": _DASHES[guide.style]}
    if guide.x is not None:
        return axes.axvline(guide.x, **look)
    if guide.y is not None:
        return axes.axhline(guide.y, **look)
    ends = (min(axes.get_xlim()[0], axes.get_ylim()[0]), max(axes.get_xlim()[1], axes.get_ylim()[1]))
    axes.set(xlim=ends, ylim=ends)
    diagonal = np.linspace(*ends, 200)
    return axes.plot(diagonal, diagonal, **look)[0]


def _label_axis(drawn: Any, axis: Axis, limits: tuple[float, float]) -> None:
    drawn.set_label_text(axis.label)
    if axis.categories:
        slant = {"rotation": 45, "ha": "right", "rotation_mode": "anchor"} if drawn.axis_name == "x" else {}
        drawn.set_ticks(range(0, len(axis.categories), axis.every), axis.categories[:: axis.every], **slant)
        return
    if axis.log:
        decades = math.log10(limits[1] / limits[0])
        drawn.set_major_locator(ticker.LogLocator(subs=(1,) if decades > 3 else (1, 3) if decades > 1.7 else (1, 2, 5)))
        drawn.set_minor_locator(ticker.NullLocator())
    if axis.percent:
        drawn.set_major_formatter(ticker.FuncFormatter(lambda share, _: f"{round(100 * share, 8) + 0:g}%"))


def _draw_map(axes: Axes, panel: Map) -> None:
    if not any(region.label for region in panel.regions):
        _say_too_few(axes)
        return
    west, south, east, north = panel.extent
    keys = []
    for region in panel.regions:
        colour = "#ececec" if region.shade is None else matplotlib.colormaps["YlGnBu"](0.36 + 0.64 * region.shade)
        look: dict[str, Any] = {"facecolor": colour, "linewidth": 0}
        if region.outline:
            look = {"fill": False, "edgecolor": "#777777", "linewidth": 0.3}
        outline = Path.make_compound_path(*(Path(ring, closed=True) for ring in region.rings))
        axes.add_artist(patches.PathPatch(outline, **look))
        if region.label:
            keys.append(patches.Patch(label=region.label, **look))
    bar = 10.0 ** math.floor(math.log10((east - west) / 2))
    axes.plot([east - bar, east], [south, south], color="black", linewidth=1.5, clip_on=False)
    axes.annotate(f"{bar:g} km", (east, south), (0, 3), textcoords="offset points", ha="right", fontsize=8)
    # The margin on the west side keeps the key off the map.
    axes.set(xlim=(west - 0.22 * (east - west), east), ylim=(south, north), aspect="equal")
    axes.set_axis_off()
    axes.legend(handles=keys, loc="upper left", borderaxespad=0, handlelength=1.2)
