"""Frames on their way to Ringscope, in shared memory."""

from __future__ import annotations

import collections
import fcntl
import mmap
import os
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ._wire import Link, Message

# Enough buffers to ride out a hiccup, and few enough to stay in the processor's cache.
_BUFFERED_BYTES = 16 << 20
_FEWEST_BUFFERS = 2
_MOST_BUFFERS = 32


def sealed_memory(size: int) -> int:
    """A descriptor of memory whose size cannot change, which is the only kind that Ringscope reads."""
    memory = os.memfd_create("ringscope-frame", os.MFD_CLOEXEC | os.MFD_ALLOW_SEALING)
    os.ftruncate(memory, size)
    fcntl.fcntl(memory, fcntl.F_ADD_SEALS, fcntl.F_SEAL_SHRINK | fcntl.F_SEAL_GROW | fcntl.F_SEAL_SEAL)
    return memory


class FrameSender:
    """Lends Ringscope a buffer for each frame. They come back in the same order. One thread at a time."""

    def __init__(self, link: Link) -> None:
        self.link = link
        self._buffers: dict[int, mmap.mmap] = {}
        self._free = list(reversed(range(_MOST_BUFFERS)))
        self._lent: collections.deque[int] = collections.deque()
        self._most_lent = _FEWEST_BUFFERS

    @property
    def frames_under_way(self) -> int:
        return len(self._lent)

    def has_room(self) -> bool:
        """Whether `send` would not wait."""
        while self.link.wait_for_message(0):
            self._take_back()
        return len(self._lent) < self._most_lent

    def send(self, pixels: NDArray[Any], description: Message) -> None:
        """Copies `pixels`, whose format and time are in `description`. It waits if no buffer is free."""
        self._most_lent = min(max(_BUFFERED_BYTES // pixels.nbytes, _FEWEST_BUFFERS), _MOST_BUFFERS)
        while not self.has_room():
            self._take_back()
        index = self._free[-1]
        buffer = self._buffers.get(index)
        attached = None
        try:
            if buffer is None or len(buffer) < pixels.nbytes:
                attached = sealed_memory(pixels.nbytes)
                buffer = mmap.mmap(attached, pixels.nbytes, mmap.MAP_SHARED | mmap.MAP_POPULATE)
            np.copyto(np.ndarray(pixels.shape, pixels.dtype.newbyteorder("="), buffer), pixels)
            size = {"height": pixels.shape[0], "width": pixels.shape[1]}
            was_sent = self.link.send({"type": "frame", "buffer": index, **size, **description}, attached)
        finally:
            if attached is not None:
                os.close(attached)
        self._buffers[index] = buffer
        self._lent.append(self._free.pop())
        if not was_sent:
            self.flush()

    def flush(self) -> None:
        """Waits until Ringscope has taken every frame. Raises Error if it goes before that."""
        while self._lent:
            self._take_back()

    def _take_back(self) -> None:
        self.link.receive()
        if self._lent:
            self._free.append(self._lent.popleft())
