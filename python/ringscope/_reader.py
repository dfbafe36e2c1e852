"""Frames that come from a running Ringscope."""

from __future__ import annotations

import dataclasses
import json
import math
import mmap
import os
import socket
import weakref
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ._error import Error
from ._wire import Gone, Link, Message

_TYPES = {"mono8": "u1", "mono16": "u2", "int16": "i2", "float32": "f4", "rgb8": "u1"}


@dataclasses.dataclass(frozen=True, eq=False)
class Frame:
    """One frame, with the traces that were measured on it."""

    pixels: NDArray[Any]
    """The script's own copy, of shape (height, width) or (height, width, 3). The result of a merge, and
    the raw frames of channels that came in turn, have the channel as a first axis."""
    number: int
    """From 0, as in the `frame` column of the exports."""
    time_s: float | None
    """The source's time since frame 0, or None if it knows none."""
    traces: dict[str, float]
    """Each ROI's trace under its name. It is NaN where there is no value, as before a baseline."""
    skipped: int
    """The frames between this one and the last one that this reader got."""


class Reader:
    """The iterator that `Scope.frames` returns. It stops when the source has ended. One thread reads it."""

    def __init__(self, link: Link, timeout_s: float | None) -> None:
        self._link = link
        self._timeout_s = timeout_s
        self._buffer: mmap.mmap | None = None
        self._has_asked = False
        self._is_closed = False
        weakref.finalize(self, link.close)

    def __iter__(self) -> Reader:
        return self

    def __next__(self) -> Frame:
        if self._is_closed:
            raise StopIteration
        if not self._has_asked:
            self._link.send({"type": "next"})
            self._has_asked = True
        if not self._link.wait_for_message(self._timeout_s):
            raise Error(f"No frame came within {self._timeout_s} s.")
        self._has_asked = False
        try:
            message = self._link.receive()
        except Gone:
            if self._is_closed:
                raise StopIteration from None
            raise
        if message["type"] == "end":
            self.close()
            raise StopIteration
        return self._frame_in(message)

    def close(self) -> None:
        """Ends the iteration, also if another thread waits in it. Dropping the iterator does the same."""
        self._is_closed = True
        # The socket itself is closed with the iterator, since another thread may still be using it.
        self._link.socket.shutdown(socket.SHUT_RDWR)

    def _frame_in(self, message: Message) -> Frame:
        if (attached := message["attached"]) is not None:
            try:
                self._buffer = mmap.mmap(attached, 0, prot=mmap.PROT_READ)
            finally:
                os.close(attached)
        if self._buffer is None:
            raise Error("A frame came without its memory. This process may have too many open files.")
        shape = (message["height"], message["width"]) + ((3,) if message["format"] == "rgb8" else ())
        if message["channels"] > 1:
            shape = (message["channels"], shape[0] // message["channels"], *shape[1:])
        pixels: NDArray[Any] = np.ndarray(shape, _TYPES[message["format"]], self._buffer).copy()
        # The traces follow the pixels, since those of thousands of ROIs would not fit in a message.
        pairs = json.loads(self._buffer[pixels.nbytes : pixels.nbytes + message["traces_bytes"]])
        traces = {name: math.nan if value is None else value for name, value in pairs}
        return Frame(pixels, message["number"], message["time_s"], traces, message["skipped"])
