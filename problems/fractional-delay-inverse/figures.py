"""The plot that a model sees."""

from typing import Any

import numpy as np
from inverse_distance import Window
from inverse_plot import plotted
from matplotlib.figure import Figure


def plot(gold: dict[str, Any], **p: Any) -> Figure:
    """f(t) over the window, with a dot at t = 0."""
    return plotted(np.array(gold["curve"], dtype=float), Window.of(p))[0]
