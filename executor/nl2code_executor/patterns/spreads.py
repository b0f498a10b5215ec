"""Plots of how one column's values are spread."""

from __future__ import annotations

from datetime import timedelta
from itertools import pairwise
from typing import TYPE_CHECKING, Any

from ..figures.canvas import COLOURS, INK, PALE, Canvas, shown, suit
from ..figures.groups import Groups, bin_counts, default_bins
from ..figures.samples import samples
from ..pandas_code.frame import Frame
from ..query.fields import EPOCH, Field
from ..query.session import Row
from ..query.text import double
from .listings import COUNT
from .pattern import CONTINUOUS, Parameter, Plot, Slot, X

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_MOST_OVERLAID = 3
_FLIER_PLACES = 400


def _histogram(canvas: Canvas, groups: Groups) -> None:
    import numpy as np

    [term], [extent], s = groups.terms, groups.extents, groups.scope()
    low, high, bins = default_bins(extent, term.kind in ("integer", "boolean"))
    if groups.options["bins"]:
        bins = groups.options["bins"]
        low, high = (extent.low, extent.high) if extent.low < extent.high else (low, high)
    groups.chosen["bins"] = bins
    if groups.title or (low, high) != (extent.low, extent.high):
        groups.chosen["range"] = (low, high)
    counts, edges = bin_counts(s.groups, s.x, low, high, bins), np.linspace(low, high, bins + 1)

    is_overlaid = 1 < len(groups.keys) <= _MOST_OVERLAID
    if is_overlaid:
        panels = [canvas.axes(term.name, "rows")] * len(groups.keys)
    else:
        panels = canvas.panels(groups.names, term.name, "rows", shared=True)
    handles = []
    for key, axes, colour in zip(groups.keys, panels, COLOURS, strict=False):
        style: dict[str, Any] = (
            {"color": colour, "alpha": 0.55} if is_overlaid else {"color": COLOURS[0]}
        )
        handles.append(axes.stairs(counts[key], edges, fill=True, **style))
        if is_overlaid:
            axes.stairs(counts[key], edges, color=colour, linewidth=1.2)
        elif bins <= 100:
            tops = np.minimum(counts[key][:-1], counts[key][1:])
            axes.vlines(edges[1:-1], 0, tops, color="white", linewidth=0.6)
        suit(axes.xaxis, term)
        axes.locator_params(axis="y", integer=True)
    if is_overlaid:
        canvas.legend(handles, groups.names, groups.title)

    is_date = term.kind == "date"
    ends = [EPOCH + timedelta(seconds=round(e * 86400)) for e in edges] if is_date else list(edges)
    fields = [Field(name, "date" if is_date else "number") for name in ("from", "to")]
    rows = {
        key: [(*span, count) for span, count in zip(pairwise(ends), counts[key], strict=True)]
        for key in groups.keys
    }
    groups.report([*fields, COUNT], rows)


def _histogram_python(f: Frame) -> list[str]:
    options = f"bins={f.call.options['bins'] or 20}"
    if span := f.call.options.get("range"):
        options += f", range={span}"
    options += f", alpha=0.5{f.label}" if f.label else ""
    return [f"plt.hist({f.values}, {options})", f"plt.xlabel({f.heading(0)})", 'plt.ylabel("rows")']


def _kde(canvas: Canvas, groups: Groups) -> None:
    found, axes = samples(canvas, groups), canvas.axes(groups.terms[0].name, "density")
    handles = []
    for (key, sample), name, colour in zip(found.items(), groups.names, COLOURS, strict=False):
        if sample.varies:
            grid, density = sample.density(overhang=3)
            handles += axes.plot(grid, density, color=colour, linewidth=2)
            axes.fill_between(grid, density, color=colour, alpha=0.15, linewidth=0)
        else:
            handles.append(axes.axvline(sample.values[0], color=colour, linewidth=2))
            canvas.notes.append(
                f"The density{f' of {name}' * bool(key)} is undefined: there is one value"
            )
    axes.set_ylim(bottom=0)
    canvas.legend(handles, groups.names, groups.title)
    rows = {key: [(s.size, s.mean, s.bandwidth if s.varies else None)] for key, s in found.items()}
    groups.report([COUNT, Field("mean"), Field("bandwidth")], rows)


def _five_numbers(groups: Groups) -> dict[Row, Row]:
    """Report each group's count, minimum, quartiles and maximum, and return them."""
    s = groups.scope()
    quartiles = s.quantiles(0.25, 0.5, 0.75)
    found = s.groups.fetch(["COUNT(*)", f"MIN({s.x})", *quartiles, f"MAX({s.x})"])
    groups.report([COUNT, *map(Field, ("min", "25%", "median", "75%", "max"))], found)
    return {key: found[key][0] for key in groups.keys}


def _side_by_side(canvas: Canvas, groups: Groups) -> tuple[Axes, Any]:
    """Axes with a place for each group, which lie on their side when the names need the room."""
    names, value = groups.names, groups.terms[0].name
    lies = not groups.title or len(names) * max(map(len, names)) > 70
    if lies:
        canvas.figure.set_figheight(max(3, 1.5 + 0.35 * len(names)))
    axes = canvas.axes(value, groups.title, "x") if lies else canvas.axes(groups.title, value)
    places = axes.yaxis if lies else axes.xaxis
    places.set_ticks(range(len(names)), [shown(name, 36) for name in names])
    places.set_inverted(lies)
    return axes, "horizontal" if lies else "vertical"


def _box(canvas: Canvas, groups: Groups) -> None:
    numbers, s = _five_numbers(groups), groups.scope()
    low, high = (
        double(
            s.groups.rows.by_group({k: n[end] + sign * (n[4] - n[2]) for k, n in numbers.items()})
        )
        for end, sign in ((2, -1.5), (4, 1.5))
    )
    # The rows inside the fences form one bin, whose ends are the whiskers.
    flier = groups.extents[0].cell_sql(s.x, _FLIER_PLACES)
    place = f"CASE WHEN {s.x} < {low} OR {s.x} > {high} THEN {flier} ELSE -1 END"
    bins = s.groups.fetch([f"MIN({s.x})", f"MAX({s.x})"], by=[place])
    boxes = []
    for key, (_, _, q1, median, q3, _) in numbers.items():
        (_, lowest, highest), *outside = bins[key]
        whiskers = {"whislo": min(lowest, q1), "whishi": max(highest, q3)}
        fliers = sorted({value for _, *ends in outside for value in ends})
        boxes.append({"q1": q1, "med": median, "q3": q3, "fliers": fliers, **whiskers})
    axes, orientation = _side_by_side(canvas, groups)
    axes.bxp(
        boxes,
        range(len(boxes)),
        widths=0.55,
        orientation=orientation,
        patch_artist=True,
        manage_ticks=False,
        boxprops={"facecolor": PALE, "edgecolor": COLOURS[0]},
        medianprops={"color": INK, "linewidth": 2},
        flierprops={"markersize": 4, "markeredgecolor": COLOURS[0]},
    )


def _violin(canvas: Canvas, groups: Groups) -> None:
    numbers, found = _five_numbers(groups), samples(canvas, groups)
    axes, orientation = _side_by_side(canvas, groups)
    lies = orientation == "horizontal"
    fill, line = (axes.fill_between, axes.hlines) if lies else (axes.fill_betweenx, axes.vlines)
    for place, (key, (_, low, q1, median, q3, high)) in enumerate(numbers.items()):
        if found[key].varies:
            grid, density = found[key].density(overhang=0)
            half = 0.42 * density / density.max()
            fill(grid, place - half, place + half, facecolor=PALE, edgecolor=COLOURS[0])
        line([place] * 2, [low, q1], [high, q3], color=INK, linewidth=[1, 5])
        point = (median, place) if lies else (place, median)
        axes.plot(*point, "o", color="white", markeredgecolor=INK, markersize=5)


SPREADS = [
    Plot(
        "histogram",
        "plot",
        "histogram of {x}[ in {bins} bins]",
        (Slot("x", CONTINUOUS),),
        (Parameter("bins", bounds=(1, 1000), whole=True),),
        sigma="hist",
        draw=_histogram,
        python=_histogram_python,
    ),
    Plot(
        "kde",
        "plot",
        "density plot of {x}",
        (X,),
        sigma="kde",
        draw=_kde,
        python=lambda f: [
            f"{f.values}.plot.kde({f.label.removeprefix(', ')})",
            f"plt.xlabel({f.heading(0)})",
        ],
    ),
    *(
        Plot(
            name,
            "plot",
            f"{name} plot of {{x}}",
            (X,),
            sigma=name,
            draw=draw,
            python=lambda f: [f"plt.ylabel({f.heading(0)})"],
            ranked_by="median",
            most_groups=40,
            side_by_side=call,
        )
        for name, draw, call in (
            ("box", _box, "plt.boxplot({})"),
            ("violin", _violin, "plt.violinplot({}, showmedians=True)"),
        )
    ),
]
