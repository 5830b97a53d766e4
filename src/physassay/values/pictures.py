"""A Matplotlib figure as a PNG that holds its pixels and nothing else."""

import io
from typing import Any


def png(figure: Any) -> bytes:
    from PIL import Image

    if not hasattr(figure, "savefig"):
        raise TypeError(f"it must return a Matplotlib figure, not a {type(figure).__name__}")
    drawn, bare = io.BytesIO(), io.BytesIO()
    figure.savefig(drawn, format="png", dpi=figure.dpi, pil_kwargs={"compress_level": 0})
    with Image.open(drawn) as image:
        Image.frombytes("RGB", image.size, image.convert("RGB").tobytes()).save(bare, "png")
    return bare.getvalue()
