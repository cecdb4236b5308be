"""Draws the trade-offs that `nttc explore` found."""

import io
from pathlib import Path

import matplotlib as mpl
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from nttc.commands.explore import Exploration
from nttc.spec import options, strategies

_MARKERS = dict(zip(options()["layout"], "os^Dv", strict=False))


def new_figure(width: float, height: float) -> Figure:
    return Figure(figsize=(width, height), layout="constrained")


def tidy(axes: Axes) -> None:
    axes.spines[["top", "right"]].set_visible(False)
    axes.set_axisbelow(True)
    axes.xaxis.set_major_formatter("{x:,.0f}")


def save(figure: Figure, path: Path) -> None:
    """The same figures give the same SVG."""
    kind, drawing = path.suffix.lower().removeprefix("."), io.BytesIO()
    with mpl.rc_context({"svg.hashsalt": "nttc", "svg.fonttype": "none"}):
        metadata = {"Date": None, "Creator": None} if kind == "svg" else None
        figure.savefig(drawing, format=kind, metadata=metadata)
    # Ctrl-C while it draws leaves an earlier plot whole.
    path.write_bytes(drawing.getvalue())


def plot_exploration(exploration: Exploration, path: Path) -> None:
    spec, basis = exploration.spec, exploration.basis
    colours = {name: f"C{index}" for index, name in enumerate(strategies(spec.q))}
    figure = new_figure(10, 4.8)
    by_flash, by_ram = figure.subplots(1, 2, sharey=True)
    for candidate in exploration.candidates:
        for axes, cost in ((by_flash, candidate.flash_bytes), (by_ram, candidate.ram_bytes)):
            colour = colours[candidate.reduction]
            axes.scatter(
                cost,
                candidate.ranked_cycles,
                s=60,
                marker=_MARKERS[candidate.layout],
                edgecolors=colour,
                facecolors=colour if candidate.best else "none",
                linewidths=1.4,
            )
    for axes in (by_flash, by_ram):
        tidy(axes)
        axes.grid(color="0.9")
    by_flash.set_ylim(bottom=0, top=1.08 * max(c.ranked_cycles for c in exploration.candidates))
    by_flash.yaxis.set_major_formatter("{x:,.0f}")
    by_flash.set_ylabel(f"cycles of {' + '.join(basis.ranked)}")
    by_flash.set_xlabel(f"flash (bytes):\n{basis.flash}")
    by_ram.set_xlabel(f"RAM (bytes):\n{basis.ram}")

    keys = [Line2D([], [], color=colour, lw=4, label=name) for name, colour in colours.items()]
    keys += [
        Line2D([], [], color="0.3", ls="", marker=marker, fillstyle="none", label=layout)
        for layout, marker in _MARKERS.items()
    ]
    keys.append(Line2D([], [], color="0.3", ls="", marker="o", label="filled: a best trade-off"))
    figure.legend(handles=keys, loc="outside right center", frameon=False)
    figure.suptitle(f"{spec.name}: n = {spec.n}, q = {spec.q} on {spec.mcu}")
    save(figure, path)
