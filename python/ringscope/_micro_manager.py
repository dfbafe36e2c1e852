"""Drives a camera through Micro-Manager's device adapters, in a process that Ringscope starts.

core/sources/bridge/micro_manager_camera.cpp is the other side.
"""

from __future__ import annotations

import contextlib
import glob
import math
import os
import select
import sys
import time
from typing import Any

import pymmcore

from ._error import Error
from ._frame_sender import FrameSender
from ._wire import Gone, Link, Message

# Ringscope's names for what every camera has.
_EXPOSURE = "exposure"
_RATE = "resulting frame rate"
_OWN_NAMES = {"Exposure": _EXPOSURE, "Gain": "gain"}
_FORMAT_PROPERTIES = ("BitDepth", "PixelType", "Binning")
# What pymmcore raises for a refusal of the core or of an adapter.
_CORE_ERRORS = (RuntimeError, OSError, ValueError, IndexError, MemoryError)


def adapter_folders(configuration: str) -> list[str]:
    """Where device adapters are looked for, in order."""
    folders = os.environ.get("MICROMANAGER_PATH", "").split(os.pathsep)
    folders += [os.path.dirname(configuration), "/usr/local/lib/micro-manager"]
    with contextlib.suppress(ImportError):
        import mm_test_adapters

        folders.append(mm_test_adapters.device_adapter_path())
    return [folder for folder in folders if glob.glob(glob.escape(folder) + "/libmmgr_dal_*")]


def _one_line(error: BaseException) -> str:
    return " ".join(str(error).split())[:1500]


def _number_in(text: str) -> float | None:
    try:
        number = float(text)
    except ValueError:
        return None
    return number if math.fabs(number) < 1e300 else None


class FrameCount:
    """Numbers and times that run on across the starts of an acquisition, so that a gap is a loss.

    In continuous acquisition the core empties a full buffer without a word. Only the gap in its ImageNumber
    shows that.
    """

    def __init__(self) -> None:
        self.next_number = 0
        self._first_number = 0
        self._started_s = 0.0
        self._last_time_s = -math.inf

    def note_start(self) -> None:
        self._first_number = self.next_number
        self._started_s = time.monotonic()

    def enter(self, image_number: int, elapsed_ms: float, capacity: int) -> tuple[int, float]:
        if self._first_number + image_number < self.next_number:
            # Cores from before April 2026 count from 0 again when they empty a full buffer.
            self._first_number = self.next_number + capacity
        number = self._first_number + image_number
        self.next_number = number + 1
        # Some cores give whole milliseconds, and Ringscope takes a time that stands still for a new clock.
        self._last_time_s = max(self._started_s + elapsed_ms / 1000, self._last_time_s + 1e-6)
        return number, self._last_time_s


class Driver:
    """One camera. Each public method but `pump` answers the request of its name."""

    def __init__(self, sender: FrameSender) -> None:
        # Its stubs tell labels and names apart by types of their own, which plain text does not satisfy.
        self._core: Any = pymmcore.CMMCore()
        self._core.enableStderrLog(True)
        self._sender = sender
        self._camera = ""
        self._description: Message = {}
        self._count = FrameCount()
        self._fps = 0.0
        self._rate_from: tuple[int, float] | None = None
        self._rate_is_known = False
        self._is_running = False
        self._is_wanted = False

    def open(self, request: Message) -> None:
        core, configuration = self._core, request["configuration"]
        folders = adapter_folders(configuration)
        core.setDeviceAdapterSearchPaths(folders)
        try:
            core.loadSystemConfiguration(configuration)
        except _CORE_ERRORS as error:
            raise Error(
                f"Micro-Manager cannot load {configuration}: {_one_line(error)} Adapters were looked for in "
                f"{', '.join(folders) or 'no folder'}; MICROMANAGER_PATH names others. They must match this "
                f"pymmcore: {core.getAPIVersionInfo()}."
            ) from error
        self._camera = core.getCameraDevice()
        if not self._camera:
            raise Error(f"{configuration} names no camera. It needs a line Property,Core,Camera,LABEL.")
        if core.getNumberOfCameraChannels() > 1:
            raise Error(f"{self._camera} is several cameras in one. Give each a configuration of its own.")
        if megabytes := os.environ.get("RINGSCOPE_MM_BUFFER_MB"):
            if not megabytes.isdecimal() or not 0 < int(megabytes) < 1 << 24:
                raise Error(f"RINGSCOPE_MM_BUFFER_MB={megabytes}: expected a number of megabytes.")
            core.setCircularBufferMemoryFootprint(int(megabytes))
        if "format" in request:
            self._choose_format(request["format"])
        self._describe()

    def start(self, request: Message) -> None:
        core = self._core
        if "size" in request:
            x, y, full_width, full_height = core.getROI()
            width, height = request["size"]
            if width <= full_width and height <= full_height and (width, height) != (full_width, full_height):
                core.setROI(x + (full_width - width) // 2, y + (full_height - height) // 2, width, height)
        self._start()
        # A first figure for the rate, by which Ringscope sizes its queues. `pump` refines it.
        deadline = time.monotonic() + 0.5
        stamps: list[tuple[int, float]] = []
        while time.monotonic() < deadline and (len(stamps) < 2 or stamps[-1][1] - stamps[0][1] < 0.15):
            if core.getRemainingImageCount():
                stamps.append(self._pop()[1:])
            else:
                time.sleep(0.002)
        if len(stamps) > 1:
            self._take_rate(stamps[0], stamps[-1])
        self._describe()

    def set(self, request: Message) -> None:
        """Many adapters take a value only while they are stopped, so the camera is stopped for each."""
        name = next((key for key, own in _OWN_NAMES.items() if own == request["name"]), request["name"])
        was_running = self._is_running
        self._stop()
        try:
            before = self._core.getExposure() if name == "Exposure" else self._get(name)
            self._put(name, request["value"])
            if self._format() is None:
                self._put(name, before)
                raise Error(f"Ringscope cannot read the pixels of {name} {request['value']}.")
        except _CORE_ERRORS as error:
            raise Error(f"{self._camera} refuses that {request['name']}: {_one_line(error)}") from error
        finally:
            self._describe()
            if was_running:
                self._start()

    def state(self, request: Message) -> None:
        """Properties are not read again, because a slow camera would hold up its frames meanwhile."""

    def answer(self) -> Message:
        rate = {"name": _RATE, "value": self._fps, "choices": []}
        return {**self._description, "properties": [rate, *self._description["properties"]]}

    def pump(self) -> bool:
        """Sends a frame, if there is one and Ringscope has room for it. Returns whether it did."""
        core = self._core
        if not self._is_wanted:
            if not self._sender.link.wait_for_message(0):
                return False
            self._sender.link.receive()
            self._is_wanted = True
            core.clearCircularBuffer()
        if not self._sender.has_room() or not core.getRemainingImageCount():
            return False
        try:
            image, number, time_s = self._pop()
        except _CORE_ERRORS:
            # The buffer has overflowed since it was looked at, and is empty.
            return False
        self._refine_rate((number, time_s))
        name = self._description["format"]
        if name == "rgb8":
            image = image.view("u1").reshape(*image.shape, 4)[..., 2::-1]
        elif name == "float32":
            image = image.view("f4")
        self._sender.send(image, {"format": name, "time_s": time_s, "number": number})
        return True

    def has_stopped_by_itself(self) -> bool:
        core = self._core
        return self._is_running and not core.isSequenceRunning() and not core.getRemainingImageCount()

    def close(self) -> None:
        with contextlib.suppress(*_CORE_ERRORS):
            if self._is_running:
                self._core.stopSequenceAcquisition()
        self._core.unloadAllDevices()

    def _start(self) -> None:
        self._count.note_start()
        self._rate_from, self._rate_is_known = None, False
        # If it does not start, it counts as having stopped by itself, and Ringscope sets it up anew.
        self._is_running = True
        self._core.startContinuousSequenceAcquisition(0)

    def _stop(self) -> None:
        if not self._is_running:
            return
        self._core.stopSequenceAcquisition()
        self._is_running = False
        while self.pump():
            pass
        # Ringscope has no room for the rest. Counting them leaves the gap that shows their loss.
        while self._core.getRemainingImageCount():
            self._pop()

    def _pop(self) -> tuple[Any, int, float]:
        tags = pymmcore.Metadata()
        image = self._core.popNextImageMD(tags)
        number, elapsed = (tags.GetSingleTag(key).GetValue() for key in ("ImageNumber", "ElapsedTime-ms"))
        return (image, *self._count.enter(int(number), float(elapsed), self._core.getBufferTotalCapacity()))

    def _refine_rate(self, stamp: tuple[int, float]) -> None:
        self._rate_from = self._rate_from or stamp
        if not self._rate_is_known and stamp[1] - self._rate_from[1] >= 1:
            self._take_rate(self._rate_from, stamp)
            self._rate_is_known = True

    def _take_rate(self, first: tuple[int, float], last: tuple[int, float]) -> None:
        fps = (last[0] - first[0]) / (last[1] - first[1])
        # Each new figure is a change in the recording's metadata, so a small one is not worth it.
        if abs(fps - self._fps) > 0.03 * fps:
            self._fps = float(f"{fps:.3g}")

    def _get(self, name: str) -> str:
        return str(self._core.getProperty(self._camera, name))

    def _put(self, name: str, value: float | str) -> None:
        core = self._core
        if name == "Exposure":
            core.setExposure(float(value))
        elif isinstance(value, str):
            core.setProperty(self._camera, name, value)
        else:
            is_integer = core.getPropertyType(self._camera, name) == pymmcore.Integer
            core.setProperty(self._camera, name, str(round(value) if is_integer else value))
        core.waitForDevice(self._camera)

    def _format(self) -> str | None:
        core = self._core
        bits = next((bits for bits in (10, 12, 14) if core.getImageBitDepth() <= bits), 16)
        formats = {(1, 1): "mono8", (2, 1): f"mono{bits}", (4, 1): "float32", (4, 4): "rgb8"}
        return formats.get((core.getBytesPerPixel(), core.getNumberOfComponents()))

    def _choose_format(self, wanted: str) -> None:
        """Adapters have their own words for their formats, so each is tried."""
        depth = ("BitDepth", "".join(filter(str.isdecimal, wanted)))
        attempts = [depth]
        if self._core.hasProperty(self._camera, "PixelType"):
            for pixel_type in self._core.getAllowedPropertyValues(self._camera, "PixelType"):
                attempts += [("PixelType", pixel_type), depth]
        for name, value in attempts:
            if self._format() != wanted:
                with contextlib.suppress(*_CORE_ERRORS):
                    self._put(name, value)
        if self._format() != wanted:
            raise Error(f"{self._camera} does not offer {wanted}.")

    def _property(self, name: str) -> Message:
        core, camera = self._core, self._camera
        text = self._get(name)
        choices = [str(choice) for choice in core.getAllowedPropertyValues(camera, name)]
        is_numeric = core.getPropertyType(camera, name) in (pymmcore.Float, pymmcore.Integer)
        if is_numeric:
            choices.sort(key=lambda choice: _number_in(choice) or 0)
        number = _number_in(text) if is_numeric and not choices else None
        is_fixed = core.isPropertyReadOnly(camera, name) or core.isPropertyPreInit(camera, name)
        described = {
            "name": name if number is None else _OWN_NAMES.get(name, name),
            "value": text if number is None else number,
            "choices": [{"value": choice} for choice in choices],
            # The camera panel has no field for free text.
            "writable": not is_fixed and (number is not None or bool(choices)),
            "changes_format": name in _FORMAT_PROPERTIES,
        }
        if number is not None and core.hasPropertyLimits(camera, name):
            limits = core.getPropertyLowerLimit(camera, name), core.getPropertyUpperLimit(camera, name)
            described["lo"], described["hi"] = sorted(min(max(limit, -1e300), 1e300) for limit in limits)
        return described

    def _describe(self) -> None:
        core = self._core
        if (pixel_format := self._format()) is None:
            raise Error(f"Ringscope cannot read the pixels of {self._camera}. Choose another PixelType.")
        exposure = {"name": _EXPOSURE, "value": core.getExposure(), "choices": [], "writable": True}
        properties = []
        for name in core.getDevicePropertyNames(self._camera):
            # Some properties cannot be read in some of a camera's modes.
            with contextlib.suppress(*_CORE_ERRORS):
                described = self._property(name)
                if name == "Exposure":
                    exposure.update({key: described[key] for key in ("lo", "hi") if key in described})
                else:
                    properties.append(described)
        properties.sort(
            key=lambda one: (one["name"] != "gain", not one["changes_format"], not one["writable"])
        )
        self._description = {
            "type": "state",
            "name": f"{self._camera} ({core.getDeviceLibrary(self._camera)})",
            "pixel_size_um": core.getPixelSizeUm() or None,
            "width": core.getImageWidth(),
            "height": core.getImageHeight(),
            "format": pixel_format,
            "properties": [exposure, *properties],
        }


def serve(requests: Link, frames: Link) -> None:
    """Answers requests and sends frames until Ringscope closes its sockets."""
    driver = Driver(FrameSender(frames))
    actions = {"open": driver.open, "start": driver.start, "set": driver.set, "state": driver.state}
    try:
        while True:
            if not driver.pump():
                if driver.has_stopped_by_itself():
                    sys.exit("The camera has stopped its acquisition.")
                # The core cannot announce a frame, so it is asked every millisecond.
                select.select([requests.socket, frames.socket], [], [], 0.001)
            if requests.wait_for_message(0):
                request = requests.receive()
                try:
                    actions[request["type"]](request)
                    requests.send(driver.answer())
                except (Error, *_CORE_ERRORS) as error:
                    requests.send({"type": "failure", "text": _one_line(error)})
    except Gone:
        pass
    finally:
        driver.close()
