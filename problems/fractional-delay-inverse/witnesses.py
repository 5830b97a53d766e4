"""Shows that the plot holds enough to pass. Only the image and the printed window are used."""

import io
from typing import Any

import numpy as np
from inverse_distance import Window
from inverse_fit import Hint, best_fit
from inverse_grammar import Array
from matplotlib.image import imread


def _extent(lines: Array) -> tuple[int, int]:
    """The end pixels of an axis, which is the longest run of black in any of the lines of pixels."""
    edges = np.flatnonzero(np.diff(lines[lines.sum(axis=1).argmax()], prepend=0, append=0))
    start, stop = max(edges.reshape(-1, 2), key=lambda run: run[1] - run[0])
    return int(start), int(stop) - 1


def _read(png: bytes, window: Window) -> Array:
    """Points (t, f): the centre of the dot, then that of the blue ink in each column of pixels."""
    image = imread(io.BytesIO(png))[..., :3].astype(float)
    black = (image.max(axis=2) < 0.4).astype(float)
    (left, right), (top, bottom) = _extent(black), _extent(black.T)
    ink = image[..., 2] - image[..., 0]
    rows = np.arange(len(ink))
    columns = np.arange(left + 7, right - 1)
    # Only the dot reaches this far left. The columns just right of t = 0 mix it with the cusp.
    strips = np.column_stack([ink[:, : left - 1].sum(axis=1), ink[:, columns]])
    t = np.append(0, columns - left) / (right - left) * window.t_max
    height = (bottom - rows @ strips / strips.sum(axis=0)) / (bottom - top)
    return np.column_stack([t, window.f_min + height * (window.f_max - window.f_min)])


def refit_from_image(figures: dict[str, bytes], **p: Any) -> dict[str, object]:
    """A fit to points read off the plot, which guesses that the first peak is at the delay."""
    window = Window.of(p)
    points = _read(figures["plot.png"], window)
    early = points[(points[:, 0] > 0.1 * window.t_max) & (points[:, 0] < 0.4 * window.t_max)]
    hint = Hint(delay=early[early[:, 1].argmax(), 0], history=0.0)
    forms = ["1 f RL RL delay"]
    fit = best_fit(forms, points, window, hint, starts=6, rounds=15, unseen=points[1, 0])
    return {"equation": fit}
