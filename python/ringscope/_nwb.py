"""Writes a recording as NWB. Only `Run.to_nwb` imports this, since it needs pynwb."""

from __future__ import annotations

import json
import math
import os
import tempfile
import uuid
import warnings
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from hdmf.backends.hdf5 import H5DataIO
from hdmf.common import VectorData
from hdmf.data_utils import DataChunkIterator
from numpy.typing import NDArray
from pynwb import NWBHDF5IO, NWBFile
from pynwb.event import EventsTable
from pynwb.file import Subject
from pynwb.image import ImageSeries
from pynwb.ophys import (
    DfOverF,
    Fluorescence,
    ImageSegmentation,
    OnePhotonSeries,
    OpticalChannel,
    TwoPhotonSeries,
)

from ._error import Error
from ._exported_traces import read_traces
from ._frames import Frames

if TYPE_CHECKING:
    from ._load import Run

# NWB's own ways to say "not known": the sex U, and an age of 0 days or more.
_UNKNOWN_SUBJECT = {"subject_id": "unknown", "sex": "U", "age": "P0D/"}
_UNKNOWN_PLANE = {
    "indicator": "unknown",
    "location": "unknown",
    "excitation_lambda": math.nan,
    "emission_lambda": math.nan,
}
_CHUNK_BYTES = 1 << 20


@dataclass(frozen=True)
class NwbRequest:
    """The arguments of `Run.to_nwb`."""

    subject: Mapping[str, Any] | None
    imaging_plane: Mapping[str, Any] | Sequence[Mapping[str, Any]] | None
    photons: int | None
    traces: Path | None
    rate: float | None
    session: Mapping[str, Any]


def write_nwb(run: Run, path: Path, request: NwbRequest, overwrite: bool) -> None:
    if path.suffix != ".nwb":
        raise Error(f"Cannot write {path}: its name must end in .nwb.")
    if os.path.lexists(path) and not overwrite:
        raise Error(f"Cannot write {path}: it exists. Choose another name, or give overwrite=True.")
    builder = _Builder(run, request)
    try:
        # The file takes its name only once it is whole.
        with tempfile.TemporaryDirectory(dir=path.parent, prefix=".ringscope-") as folder:
            with NWBHDF5IO(Path(folder, path.name), "w") as file:
                file.write(builder.build())
            os.replace(Path(folder, path.name), path)
    except OSError as cause:
        raise Error(f"Cannot write {path}: {cause.strerror or cause}.") from cause
    for doubt in builder.doubts:
        warnings.warn(doubt, stacklevel=3)


def _streamed(images: Iterable[NDArray[Any]], shape: tuple[int, ...], dtype: np.dtype[Any]) -> Any:
    """A compressed dataset that is written without ever being in memory as a whole."""
    count = max(1, min(shape[0], _CHUNK_BYTES // (math.prod(shape[1:]) * dtype.itemsize)))
    chunks = DataChunkIterator(data=iter(images), maxshape=shape, dtype=dtype, buffer_size=count)
    return H5DataIO(chunks, chunks=(count, *shape[1:]), compression="gzip", compression_opts=1, shuffle=True)


def _timing(times: NDArray[np.float64]) -> dict[str, Any]:
    """A rate if that gives every time to within a nanosecond, as NWB prefers, and otherwise time stamps."""
    even = np.linspace(times[0], times[-1], len(times))
    if times[-1] > times[0] and np.allclose(times, even, rtol=0, atol=1e-9):
        return {"starting_time": float(times[0]), "rate": float((len(times) - 1) / (times[-1] - times[0]))}
    return {"timestamps": times}


class _Builder:
    def __init__(self, run: Run, request: NwbRequest) -> None:
        self.run = run
        self.request = request
        self.source = run.meta.get("source", {})
        self.doubts: list[str] = []
        if request.photons not in (None, 1, 2):
            raise Error(f"photons={request.photons!r}: expected 1 or 2.")
        self.count = self.count_timed_frames()
        self.traces = read_traces(request.traces, run) if request.traces else None
        self.rois = self.traces.rois if self.traces else run.rois
        self.file = NWBFile(**self.session(), subject=self.subject())

    def build(self) -> Any:
        device = self.file.create_device(name="Camera", description=self.source.get("name", "unknown"))
        channels = self.run.frames.channels
        planes = self.request.imaging_plane or {}
        planes = [planes] * channels if isinstance(planes, Mapping) else planes
        if len(planes) != channels:
            raise Error(f"imaging_plane has {len(planes)} entries, and the recording {channels} channels.")
        for channel, given in enumerate(planes):
            frames = self.run.frames.channel(channel)
            suffix = f"Channel{channel}" if channels > 1 else ""
            plane = self.add_plane(suffix, device, given)
            timing = _timing(self.times_of(frames))
            self.add_frames(suffix, frames, timing, plane)
            if self.rois:
                self.add_traces(suffix, channel, timing, self.add_rois(suffix, plane))
        if self.run.markers:
            self.add_markers()
        return self.file

    def count_timed_frames(self) -> int:
        frames, rate = len(self.run.frames), self.request.rate
        timed = int(np.sum(np.cumprod(np.isfinite(self.run.times))))
        if frames == 0:
            raise Error(f"{self.run.path.name} has no whole frame.")
        if timed == 0:
            if rate is None or not 0 < rate < math.inf:
                raise Error(f"{self.run.path.name} does not know its times. Give rate=, in frames a second.")
            return frames
        if rate is not None:
            raise Error(f"{self.run.path.name} knows its frames' times, so it takes no rate=.")
        if timed < frames:
            self.doubts.append(f"The last {frames - timed} frames have no time, and are left out.")
        return timed

    def times_of(self, frames: Frames) -> NDArray[np.float64]:
        if self.request.rate is None:
            return frames.times[: self.count]
        return np.asarray((self.run.numbers - self.run.numbers[0]) / self.request.rate)

    def session(self) -> dict[str, Any]:
        session = {
            "session_description": f"The Ringscope recording {self.run.path.name}",
            "identifier": str(uuid.uuid4()),
            **self.request.session,
        }
        # A file that was recorded again was acquired before its host times.
        is_first_hand = self.source.get("live") or self.source.get("location", "").split(":")[0] in (
            "demo",
            "push",
        )
        if is_first_hand and len(self.run.table) > 0:
            began = datetime.fromtimestamp(
                self.run.table["host_time_s"][0] - self.first_page_time()
            ).astimezone()
            session.setdefault("session_start_time", began)
            session.setdefault("timestamps_reference_time", began)
        if "session_start_time" not in session:
            raise Error(f"{self.run.path.name} does not know when it was acquired. Give session_start_time=.")
        return session

    def first_page_time(self) -> float:
        """Zero, unless the recording's first pages are gone."""
        return float(np.nan_to_num(self.run.pages.times[0]))

    def subject(self) -> Any:
        given = dict(self.request.subject or {})
        unknown = {name: value for name, value in _UNKNOWN_SUBJECT.items() if name not in given}
        if "date_of_birth" in given:
            unknown.pop("age", None)
        if unknown:
            self.doubts.append(
                f"Written as unknown: the subject's {', '.join(unknown)}. Give them in subject=."
            )
        return Subject(**unknown, **given)

    def add_plane(self, suffix: str, device: Any, given: Mapping[str, Any]) -> Any:
        plane: dict[str, Any] = {**_UNKNOWN_PLANE, "description": "The camera's field of view"}
        if width_um := self.source.get("pixel_size_um"):
            plane["grid_spacing"] = [width_um / 1e6, (self.source.get("pixel_height_um") or width_um) / 1e6]
        plane.update(given)
        plane["excitation_lambda"] = float(plane["excitation_lambda"])
        light = OpticalChannel(
            name="OpticalChannel",
            description="The light that the camera saw",
            emission_lambda=float(plane.pop("emission_lambda")),
        )
        return self.file.create_imaging_plane(
            name="ImagingPlane" + suffix, optical_channel=light, device=device, **plane
        )

    def add_frames(self, suffix: str, frames: Frames, timing: Mapping[str, Any], plane: Any) -> None:
        kinds: dict[int | None, Any] = {None: ImageSeries, 1: OnePhotonSeries, 2: TwoPhotonSeries}
        kind = kinds[self.request.photons]
        if kind is not ImageSeries and frames.ndim > 3:
            raise Error("NWB would take the colours of an RGB recording for planes. Leave photons= out.")
        series = kind(
            name="Frames" + suffix,
            description="Raw frames. The axes are time, rows (y), columns (x) and, for RGB, colour.",
            comments=json.dumps(self.run.meta),
            data=_streamed(islice(frames, self.count), (self.count, *frames.shape[1:]), frames.dtype),
            unit="n.a.",
            dimension=[frames.shape[2], frames.shape[1]],
            **({"device": plane.device} if kind is ImageSeries else {"imaging_plane": plane}),
            **timing,
        )
        self.file.add_acquisition(series)

    def interface(self, kind: Any) -> Any:
        if "ophys" not in self.file.processing:
            self.file.create_processing_module(name="ophys", description="ROIs and their traces")
        module = self.file.processing["ophys"]
        if kind.__name__ not in module.data_interfaces:
            module.add(kind())
        return module[kind.__name__]

    def add_rois(self, suffix: str, plane: Any) -> Any:
        masks = (roi.mask().astype(np.uint8) for roi in self.rois)
        shape = (len(self.rois), *self.run.frames.channel(0).shape[1:3])
        return self.interface(ImageSegmentation).create_plane_segmentation(
            name="PlaneSegmentation" + suffix,
            description="The ROIs, with the pixels that ImageJ takes for them",
            imaging_plane=plane,
            id=list(range(len(self.rois))),
            columns=[
                VectorData(
                    name="image_mask",
                    description="1 for the ROI's pixels, with the axes of the raw frames",
                    data=_streamed(masks, shape, np.dtype(np.uint8)),
                ),
                VectorData(name="roi_name", description="Its name", data=[roi.name for roi in self.rois]),
            ],
        )

    def add_traces(self, suffix: str, channel: int, timing: Mapping[str, Any], rois: Any) -> None:
        def add(kind: Any, name: str, description: str, data: NDArray[np.float64]) -> None:
            every_roi = rois.create_roi_table_region(
                description="Every ROI", region=list(range(len(self.rois)))
            )
            self.interface(kind).create_roi_response_series(
                name=name + suffix, description=description, data=data, rois=every_roi, unit="n.a.", **timing
            )

        raw = "Each ROI's mean of the raw frames, with no correction, alignment or baseline"
        add(Fluorescence, "RawMeans", raw, self.raw_means(self.run.frames.channel(channel)))
        if self.traces and channel in self.traces.by_channel:
            options = {name: value for name, value in self.traces.options.items() if value is not None}
            add(
                DfOverF if options.get("op") == "dff" else Fluorescence,
                "Traces",
                f"Ringscope's traces, with the options {json.dumps(options)}",
                self.traces.by_channel[channel][: self.count],
            )

    def raw_means(self, frames: Frames) -> NDArray[np.float64]:
        """NaN pixels are skipped, and RGB counts as the mean of its colours."""
        pixels = [np.flatnonzero(roi.mask()) for roi in self.rois]
        owners = np.repeat(np.arange(len(pixels)), [len(each) for each in pixels])
        taken = np.concatenate(pixels)
        means = np.full((self.count, len(pixels)), np.nan)
        for index, frame in enumerate(islice(frames, self.count)):
            values = frame.reshape(frame.shape[0] * frame.shape[1], -1)[taken].mean(axis=1, dtype=float)
            known = ~np.isnan(values)
            counts = np.bincount(owners[known], minlength=len(pixels))
            sums = np.bincount(owners[known], values[known], minlength=len(pixels))
            np.divide(sums, counts, out=means[index], where=counts > 0)
        return means

    def add_markers(self) -> None:
        table = EventsTable(name="markers", description="Ringscope's markers, each at the time of its frame")
        table.add_column("frame", "The marked frame, or the next one that was recorded, from 0")
        has_delays = any(marker.sent for marker in self.run.markers)
        if has_delays:
            table.add_column("delay_ms", "For a trigger that was sent, from the frame's arrival to the write")
        times = self.times_of(self.run.frames)
        for marker in self.run.markers:
            frame = min(marker.frame, self.count - 1)
            table.add_event(
                timestamp=float(times[frame] if marker.time_s is None else marker.time_s),
                annotation=marker.label,
                frame=frame,
                **({"delay_ms": marker.delay_ms if marker.sent else math.nan} if has_delays else {}),
            )
        self.file.add_events_table(table)
