"""Frames that stay on the disk until they are indexed."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ._tiff import Part

PLACE = np.dtype([(name, np.int64) for name in ("part", "page", "x", "y")] + [("time_s", np.float64)])
"""Where one image lies: a page, and its top left corner in that page. `time_s` is the page's."""


class Frames:
    """A read-only array whose first axis is time. Indexing reads the frames that it names, and no others.

    The axes are (time, rows, columns). Several channels add an axis after time, and RGB adds one at the end.
    """

    def __init__(self, parts: Mapping[int, Part], places: NDArray[Any], size: tuple[int, int]) -> None:
        """`places` has the shape (time,) or (time, channels), and `size` is an image's (rows, columns)."""
        first = next(iter(parts.values()))
        self._parts = parts
        self._places = places
        self._size = size
        self.shape: tuple[int, ...] = (*places.shape, *size, *first.shape[2:])
        self.dtype: np.dtype[Any] = first.dtype.newbyteorder("=")

    @property
    def ndim(self) -> int:
        return len(self.shape)

    @property
    def channels(self) -> int:
        return int(self._places.shape[1]) if self._places.ndim == 2 else 1

    @property
    def times(self) -> NDArray[np.float64]:
        """Seconds since the recording began, NaN where unknown. A set has the time of its first member."""
        times: NDArray[np.float64] = self._places["time_s"].reshape(len(self), self.channels).min(axis=1)
        return times

    def channel(self, index: int) -> Frames:
        """One channel alone, with its own times. Nothing is read."""
        return Frames(self._parts, self._places.reshape(len(self), self.channels)[:, index], self._size)

    def __len__(self) -> int:
        return len(self._places)

    def __iter__(self) -> Iterator[NDArray[Any]]:
        return (self._read(index) for index in range(len(self)))

    def __getitem__(self, key: Any) -> Any:
        """As in numpy, except that a list for the time axis is not paired with lists for other axes."""
        when, *within = key if isinstance(key, tuple) and key else (key,)
        if when is Ellipsis or isinstance(when, tuple):
            when, within = slice(None), [Ellipsis, *within]
        if isinstance(when, (int, np.integer)):
            return self._read(int(when))[tuple(within)]
        chosen = np.arange(len(self))[when]
        one = np.broadcast_to(self.dtype.type(0), self.shape[1:])[tuple(within)]
        pixels = np.empty((*chosen.shape, *np.shape(one)), self.dtype)
        for place, index in np.ndenumerate(chosen):
            pixels[place] = self._read(index)[tuple(within)]
        return pixels

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> NDArray[Any]:
        return np.asarray(self[:], dtype)

    def __repr__(self) -> str:
        return f"<ringscope.Frames {self.shape} {self.dtype}>"

    def _read(self, index: int) -> NDArray[Any]:
        rows, columns = self._size
        pages: dict[tuple[int, int], NDArray[Any]] = {}
        images = []
        for part, page, x, y, _ in np.atleast_1d(self._places[index]).tolist():
            if (part, page) not in pages:
                pages[part, page] = self._parts[part].read(page)
            images.append(pages[part, page][y : y + rows, x : x + columns])
        return np.asarray(images if self._places.ndim == 2 else images[0], self.dtype)
