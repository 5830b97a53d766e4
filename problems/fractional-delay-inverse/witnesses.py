"""Shows that the plot holds enough to pass. Only the image and the printed window are used."""

import io
from typing import Any

import numpy as np
from comparison import measure
from inverse_distance import Window
from inverse_fit import Hint, best_fit
from inverse_grammar import Array, read
from matplotlib.image import imread

FORMS = ("1 1 RL RL delay", "1 f f^2 RL delay", "1 f RL RL delay")


def _extent(lines: Array) -> tuple[int, int]:
    """The end pixels of an axis, which is the longest run of black in any line of pixels."""
    edges = np.flatnonzero(np.diff(lines[lines.sum(axis=1).argmax()], prepend=0, append=0))
    start, stop = max(edges.reshape(-1, 2), key=lambda run: run[1] - run[0])
    return int(start), int(stop) - 1


def _read(png: bytes, window: Window) -> tuple[Array, Array]:
    """Points (t, f) at the centre of the blue ink: by columns of pixels, and by rows in the cusp.

    The first of the former is the dot.
    """
    image = imread(io.BytesIO(png))[..., :3].astype(float)
    black = (image.max(axis=2) < 0.4).astype(float)
    (left, right), (top, bottom) = _extent(black), _extent(black.T)
    ink = image[..., 2] - image[..., 0]
    rows = np.arange(len(ink))
    columns = np.arange(left + 7, right - 1)
    # Only the dot reaches this far left. The columns just right of t = 0 mix it with the cusp.
    strips = np.column_stack([ink[:, : left - 1].sum(axis=1), ink[:, columns]])
    levels = rows @ strips / strips.sum(axis=0)
    steep, near = rows[int(levels[0]) + 6 : int(levels[1]) - 1], np.arange(left - 3, left + 8)
    cusp = ink[np.ix_(steep, near)]

    def points(x: Any, y: Any) -> Array:
        f = window.f_min + (bottom - y) / (bottom - top) * (window.f_max - window.f_min)
        return np.column_stack([(x - left) / (right - left) * window.t_max, f])

    return points(np.append(left, columns), levels), points(cusp @ near / cusp.sum(axis=1), steep)


def refit_from_image(figures: dict[str, bytes], **p: Any) -> dict[str, object]:
    """A fit to points read off the plot, which guesses that the first peak is at the delay."""
    window = Window.of(p)
    points, cusp = _read(figures["plot.png"], window)
    early = points[(points[:, 0] > 0.1 * window.t_max) & (points[:, 0] < 0.4 * window.t_max)]
    hint = Hint(delay=early[early[:, 1].argmax(), 0], history=0.0)
    fits = [
        best_fit([form], points, window, hint, starts=6, rounds=15, unseen=points[1, 0])
        for form in FORMS
    ]
    # A fit can hide a spike in the cusp, so the whole of the drawn line chooses among them.
    line = np.vstack([points[:1], cusp, points[1:]])
    return {"equation": min(fits, key=lambda fit: measure(read(fit), line, window).distance)}
