"""A comparison's plot as a file: writing one, and recognising one."""

from __future__ import annotations

import io
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from diarize.evaluation.plotting import CAPTION
from diarize.evaluation.rank_plot import RANK_CAPTION
from diarize.files import PathLike, write_whole

if TYPE_CHECKING:
    from matplotlib.figure import Figure

SUFFIXES = (".png", ".pdf", ".svg")

_DPI, _PIXELS_WIDE = 150, 1350
_MAX_BYTES = 20_000_000
# The colours of the main author, and of the first of several, in the lane of the truth.
_TRUTH_COLOURS = ((0xDD, 0xE2, 0xE8), (0xAE, 0xC7, 0xE8))


def write_picture(path: PathLike, figure: Figure) -> None:
    """In the format of the path's suffix."""
    picture, form = io.BytesIO(), Path(path).suffix[1:]
    figure.savefig(picture, format=form, dpi=_DPI, metadata={"Title": figure.get_supxlabel()})
    write_whole(path, picture.getvalue(), private=False)


def is_picture(path: Path) -> bool:
    """Whether a file is such a plot: by its title, or without one by what it shows."""
    with open(path, "rb") as file:
        data = file.read(_MAX_BYTES)
    if b"matplotlib.org" not in data:
        return False
    if any(caption.encode() in data for caption in (CAPTION, RANK_CAPTION)):
        return True
    try:
        return _has_caption(data) if data.startswith(b"%PDF") else _has_lanes(data)
    except Exception:  # For a damaged file, these libraries raise exceptions of many kinds.
        return False


def _has_caption(pdf: bytes) -> bool:
    from pdfminer.high_level import extract_text

    return CAPTION in extract_text(io.BytesIO(pdf), maxpages=1)


def _has_lanes(png: bytes) -> bool:
    from matplotlib.image import imread

    pixels = np.rint(255 * imread(io.BytesIO(png))[..., :3])
    # The first lane starts just under the title.
    top = pixels[: _DPI // 2]
    has_lane = any((top == colour).all(axis=2).any() for colour in _TRUTH_COLOURS)
    return pixels.shape[1] == _PIXELS_WIDE and has_lane
