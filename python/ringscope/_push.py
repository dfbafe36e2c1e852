"""Sends frames to `ringscope push:NAME`."""

from __future__ import annotations

import contextlib
import math
import operator
import threading
import time
import weakref
from types import TracebackType
from typing import Any, SupportsFloat, SupportsIndex

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ._error import Error
from ._frame_sender import FrameSender
from ._wire import Gone, Link, Message, open_link

_GREY_FORMATS = {"uint8": "mono8", "uint16": "mono16", "int16": "int16", "float32": "float32"}
_open_cameras: weakref.WeakSet[Camera] = weakref.WeakSet()
_open_cameras_lock = threading.Lock()


def _format_of(pixels: NDArray[Any], bits: int) -> str:
    name = pixels.dtype.name
    if pixels.size == 0:
        raise Error(f"An array of shape {pixels.shape} has no pixels.")
    if pixels.ndim == 2 and name in _GREY_FORMATS:
        return f"mono{bits}" if name == "uint16" else _GREY_FORMATS[name]
    if pixels.ndim == 3 and pixels.shape[2] == 3 and name == "uint8":
        return "rgb8"
    raise Error(
        f"Cannot send a {name} array of shape {pixels.shape}. Ringscope takes (height, width) of uint8, "
        "uint16, int16 or float32, and (height, width, 3) of uint8."
    )


def _say_goodbye(link: Link) -> None:
    link.send({"type": "goodbye"})
    link.close()


class Camera:
    """Ringscope's source of frames, as `push` returns it. Any thread may use it."""

    def __init__(self, link: Link, bits: int) -> None:
        self._sender = FrameSender(link)
        self._bits = bits
        self._has_sent = False
        self._lock = threading.RLock()
        self._finish = weakref.finalize(self, _say_goodbye, link)
        with _open_cameras_lock:
            _open_cameras.add(self)

    def send(
        self, array: ArrayLike, time_s: SupportsFloat | None = None, number: SupportsIndex | None = None
    ) -> None:
        """Sends a copy of `array`, which the caller may then change.

        `time_s` is the frame's time on any clock; without it, the moment of this call is used. `number` is
        the camera's own count, and a gap in it counts as frames lost at the source. The first call waits
        until Ringscope is ready. Later calls wait only while Ringscope is two or more frames behind.
        """
        pixels = np.asarray(array)
        moment = time.monotonic() if time_s is None else float(time_s)
        if not math.fabs(moment) <= 1e12:
            raise Error(f"time_s must be a finite number of seconds, not {moment}.")
        description: Message = {"format": _format_of(pixels, self._bits), "time_s": moment}
        if time_s is not None:
            description["own_clock"] = True
        if number is not None:
            description["number"] = operator.index(number)
            if not 0 <= description["number"] < 1 << 48:
                raise Error(f"number must be from 0 to 2**48 - 1, not {number}.")
        with self._lock:
            self._sender.send(pixels, description)
            if not self._has_sent:
                self._sender.flush()
                self._has_sent = True

    def flush(self) -> None:
        """Waits until Ringscope has taken every frame that was sent."""
        with self._lock:
            try:
                self._sender.flush()
            except Gone as error:
                raise Error(
                    f"{error} It did not take the last {self._sender.frames_under_way} frames."
                ) from None

    def close(self) -> None:
        """Waits until Ringscope has taken every frame, and tells it that no more will come."""
        with self._lock:
            try:
                if self._finish.alive:
                    self.flush()
            finally:
                self._finish()

    def __enter__(self) -> Camera:
        return self

    def __exit__(
        self, kind: type[BaseException] | None, error: BaseException | None, trace: TracebackType | None
    ) -> None:
        if error is None:
            self.close()
        else:
            with self._lock:
                self._finish()


def flush_cameras_of(process: int) -> bool:
    """Lets the frames that this script has sent to that Ringscope arrive. Returns whether it sends any."""
    with _open_cameras_lock:
        cameras = [one for one in _open_cameras if one._sender.link.peer_process == process]
    for camera in cameras:
        # The camera's own next call raises it again.
        with contextlib.suppress(Error):
            camera.flush()
    return any(camera._finish.alive for camera in cameras)


def push(
    name: str,
    *,
    bits: int = 16,
    fps: float | None = None,
    pixel_size_um: float | None = None,
    timeout_s: float | None = None,
) -> Camera:
    """Becomes the source of `ringscope push:NAME`, and waits for that to start.

    `bits` says how many bits of a uint16 array the sensor uses: 10, 12, 14 or 16. `fps` and `pixel_size_um`
    go into recordings and exports. Raises Error after `timeout_s`, or if another script is sending.
    """
    if bits not in (10, 12, 14, 16):
        raise Error(f"bits must be 10, 12, 14 or 16, not {bits}.")
    facts = {"fps": fps, "pixel_size_um": pixel_size_um}
    hello = {key: float(value) for key, value in facts.items() if value is not None}
    return Camera(open_link(name, "push", hello, timeout_s), int(bits))
