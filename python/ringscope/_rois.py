"""ROIs, and the pixels that ImageJ and Ringscope take for them. core/rois/roi_mask.cpp has the same rules."""

from __future__ import annotations

import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

Points = NDArray[np.float64]


@dataclass(frozen=True)
class Grid:
    """How the processed picture lies in a raw frame of `size` (rows, columns)."""

    size: tuple[int, int]
    crop: tuple[int, int, int, int]
    """x, y, width and height."""
    bin: int


@dataclass(frozen=True, eq=False)
class Roi:
    name: str
    shape: str
    """rectangle, oval, polygon, freehand or composite."""
    outlines: list[Points] = field(repr=False)
    """Rows of x and y, in pixels after crop and binning. A rectangle or an oval has two corners."""
    _grid: Grid = field(repr=False)

    def mask(self) -> NDArray[np.bool_]:
        """The ROI's pixels in a raw frame, so that `frame[roi.mask()].mean()` is its raw trace."""
        x, y, width, height = self._grid.crop
        step = self._grid.bin
        rows, columns = height // step, width // step
        if self.shape in ("rectangle", "oval"):
            binned = _boxed_mask(self.outlines[0], self.shape == "oval", rows, columns)
        else:
            binned = _even_odd_mask(
                _in_imagej_precision(self.outlines, self.shape == "composite"), rows, columns
            )
        mask = np.zeros(self._grid.size, bool)
        # The frame may be smaller than a crop that was set after its size had changed.
        window = mask[y : y + rows * step, x : x + columns * step]
        window[...] = binned.repeat(step, axis=0).repeat(step, axis=1)[: window.shape[0], : window.shape[1]]
        return mask


def rois_in(settings: Mapping[str, Any], size: tuple[int, int]) -> list[Roi]:
    """The ROIs of a document's "settings", for raw frames of `size`."""
    options = settings["options"]
    x, y, width, height = map(int, (options.get("crop") or f"0,0,{size[1]},{size[0]}").split(","))
    grid = Grid(size, (x, y, width, height), options.get("bin") or 1)
    return [
        Roi(
            roi["name"],
            roi["shape"],
            [np.array(points, float).reshape(-1, 2) for points in roi["outlines"]],
            grid,
        )
        for roi in settings.get("rois", [])
    ]


def _boxed_mask(corners: Points, is_oval: bool, rows: int, columns: int) -> NDArray[np.bool_]:
    def along(axis: int, count: int) -> Points:
        """Each pixel's squared distance from the middle of the box, where 1 is its edge."""
        low, high = corners[:, axis].min(), corners[:, axis].max()
        start, side = int(np.float32(low)), max(1, math.ceil(np.float32(high - low)))
        distance = np.arange(count) - start + 0.5 - side / 2
        return np.asarray(distance * distance / (side / 2 * (side / 2)))

    across, down = along(0, columns)[np.newaxis, :], along(1, rows)[:, np.newaxis]
    return np.asarray((across + down if is_oval else np.maximum(across, down)) <= 1)


def _in_imagej_precision(outlines: list[Points], is_composite: bool) -> list[Points]:
    """ImageJ keeps points as 32-bit distances from a corner, which decides the pixels on an edge."""
    base = np.concatenate(outlines).min(axis=0).astype(np.float32)
    base = np.floor(base) if is_composite else base
    rounded = []
    for points in outlines:
        distance = points - base
        is_rounded = is_composite & (distance.astype(np.float32) == distance)
        rounded.append(np.where(is_rounded, points, (points.astype(np.float32) - base).astype(float) + base))
    return rounded


def _even_odd_mask(outlines: list[Points], rows: int, columns: int) -> NDArray[np.bool_]:
    """A pixel is inside if an odd number of edges cross its row to the left of its centre."""
    flips = np.zeros((rows, columns + 1), bool)
    for points in outlines:
        for start, end in zip(points.tolist(), np.roll(points, -1, axis=0).tolist()):
            (upper_x, upper_y), (lower_x, lower_y) = (start, end) if start[1] <= end[1] else (end, start)
            crossed = np.arange(max(math.floor(upper_y + 0.5), 0), min(math.floor(lower_y + 0.5), rows))
            if crossed.size == 0:
                continue
            x = upper_x + (crossed + 0.5 - upper_y) * ((lower_x - upper_x) / (lower_y - upper_y))
            # A centre exactly on an edge counts as left of it.
            flips[crossed, np.clip(np.floor(x + 1e-8 + 0.5), 0, columns).astype(int)] ^= True
    return np.asarray(np.logical_xor.accumulate(flips, axis=1)[:, :columns])
