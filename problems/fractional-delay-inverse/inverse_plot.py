"""The plot of a curve, laid out so that points can be read off it.

Matplotlib moves markers, and so ticks, by up to a pixel, which is a third of the tolerance. The
ticks and the dot are therefore drawn as lines and a patch, and nothing is snapped to pixels.
"""

from inverse_distance import Window
from inverse_grammar import Array
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Ellipse
from matplotlib.ticker import AutoMinorLocator, MaxNLocator

# Okabe and Ito's colours, which differ under each common colour blindness.
BLUE, VERMILION = "#0072B2", "#D55E00"
WIDTH, HEIGHT = 1000, 800  # of the window, in pixels
STANDOFF = 20  # of the axes from the window, or one would hide the cusp at t = 0
POINTS = 0.72  # in a pixel


def plotted(curve: Array, window: Window) -> tuple[Figure, Axes]:
    """The curve, with a dot at its start."""
    figure = Figure(figsize=(11.6, 9.6), dpi=100)
    # The window's edges pass through the centres of pixels.
    axes = figure.add_axes((120.5 / 1160, 100.5 / 960, WIDTH / 1160, HEIGHT / 960))
    axes.set(xlim=(0, window.t_max), ylim=(window.f_min, window.f_max))
    _rule(axes)
    (line,) = axes.plot(*curve.T, color=BLUE, linewidth=2 * POINTS, label="plotted")
    line.set_solid_capstyle("round")
    # Clipping would halve the line where it runs along the window's edge.
    line.set_clip_on(bool(curve[:, 1].min() < window.f_min or curve[:, 1].max() > window.f_max))
    size = 9 * window.t_max / WIDTH, 9 * (window.f_max - window.f_min) / HEIGHT
    axes.add_patch(Ellipse((0, curve[0, 1]), *size, color=BLUE, lw=0, clip_on=False, zorder=3))
    for artist in figure.findobj():
        artist.set_snap(False)
    return figure, axes


def _rule(axes: Axes) -> None:
    """Draw the axes, their ticks and the grid."""
    axes.spines[["top", "right"]].set_visible(False)
    axes.spines[["left", "bottom"]].set(position=("outward", STANDOFF * POINTS), linewidth=POINTS)
    for axis, label, ticks, transform, pixels in (
        (axes.xaxis, "$t$", axes.vlines, axes.get_xaxis_transform(), HEIGHT),
        (axes.yaxis, "$f(t)$", axes.hlines, axes.get_yaxis_transform(), WIDTH),
    ):
        axis.set_major_locator(MaxNLocator(12, steps=[1, 5, 10]))
        axis.set_minor_locator(AutoMinorLocator(5))
        axis.set_label_text(label, fontsize=16)
        low, high = axis.get_view_interval()
        for places, length in ((axis.get_majorticklocs(), 8), (axis.get_minorticklocs(), 4)):
            inside = [x for x in places if abs(x - (low + high) / 2) < 0.5001 * (high - low)]
            ends = -STANDOFF / pixels, -(STANDOFF + length) / pixels
            ticks(inside, *ends, color="black", lw=POINTS, transform=transform, clip_on=False)
    axes.tick_params(which="both", length=0, pad=9, labelsize=14)
    axes.grid(which="major", color="0.8")
    axes.grid(which="minor", color="0.93")
