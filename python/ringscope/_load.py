"""Reads a recording: its frames, table, metadata, markers and ROIs."""

from __future__ import annotations

import os
import re
import warnings
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from ._error import Error
from ._frames import PLACE, Frames
from ._rois import Roi, rois_in
from ._side_files import last_settings, read_document, read_frames_table, settings_in_turn
from ._tiff import Part, open_part, part_number


@dataclass(frozen=True)
class Marker:
    frame: int
    """An index into `run.frames`: the marked frame or, if that was not recorded, the next one that was."""
    time_s: float | None
    """On the clock of `run.times`."""
    label: str
    sent: bool | None = None
    """For a trigger's firing, whether it was written to an output."""
    delay_ms: float | None = None
    """For a firing, from the frame's arrival to that write, or to the decision if nothing was sent."""


@dataclass(frozen=True, eq=False, repr=False)
class Run:
    """A recording, as `load` gives it."""

    path: Path
    frames: Frames
    """The raw frames. With several channels, each is a complete set."""
    pages: Frames
    """The pages of the TIFFs, as the camera sent them. With one channel, these are the frames."""
    numbers: NDArray[np.int64]
    """Each frame's number in the live run, which that run's exports and `meta` call `frame`."""
    table: NDArray[Any]
    """run.frames.csv as a structured array. Row n is about page n; after a kill, the last may have none."""
    meta: dict[str, Any]
    """run.json; empty if that is missing."""
    markers: list[Marker]
    rois: list[Roi]
    """As they were at the end of the recording."""

    @property
    def times(self) -> NDArray[np.float64]:
        """Of each frame, in seconds since the recording began; NaN where unknown."""
        return self.frames.times

    def __repr__(self) -> str:
        return f"<ringscope.Run {self.path.name}: {self.frames.shape} {self.frames.dtype}>"

    def to_nwb(
        self,
        path: str | os.PathLike[str],
        *,
        subject: Mapping[str, Any] | None = None,
        imaging_plane: Mapping[str, Any] | Sequence[Mapping[str, Any]] | None = None,
        photons: Literal[1, 2] | None = None,
        traces: str | os.PathLike[str] | None = None,
        rate: float | None = None,
        overwrite: bool = False,
        **session: Any,
    ) -> None:
        """Writes the frames, times, ROIs, traces and markers as an NWB file. It needs pynwb.

        What NWB requires and the recording does not know is written as unknown, unless it is given here.

        subject: the arguments of pynwb's Subject, such as subject_id, species, sex and age.
        imaging_plane: those of its ImagingPlane, such as indicator, location and excitation_lambda, and
            emission_lambda. A list has an entry for each channel.
        photons: 1 or 2 makes the frames a OnePhotonSeries or TwoPhotonSeries, in place of an ImageSeries.
        traces: a table from `--traces`, of the live run or of this recording. Its traces are added, and its
            ROIs replace the recording's.
        rate: frames a second, for a recording that does not know its times.
        session: the arguments of NWBFile, such as session_description and experimenter.
        """
        try:
            from ._nwb import NwbRequest, write_nwb
        except ImportError as cause:
            raise Error(f"Writing NWB needs pynwb: pip install 'pynwb>=4.2' ({cause}).") from cause
        table = None if traces is None else Path(traces)
        write_nwb(
            self, Path(path), NwbRequest(subject, imaging_plane, photons, table, rate, session), overwrite
        )


def load(path: str | os.PathLike[str]) -> Run:
    """Opens a recording by its first part, such as run.tif. Pixels are read only when frames are indexed.

    What is missing or unfinished gives a warning. A file that cannot be used raises Error.
    """
    doubts: list[str] = []
    try:
        run = _read_run(Path(path).resolve(), doubts)
    except OSError as cause:
        raise Error(f"Cannot read {cause.filename}: {cause.strerror}.") from None
    except (KeyError, IndexError, TypeError, ValueError) as cause:
        raise Error(f"Cannot read {path}: its .json or .frames.csv is damaged ({cause!r}).") from cause
    for doubt in doubts:
        warnings.warn(doubt, stacklevel=2)
    return run


def _read_run(first: Path, doubts: list[str]) -> Run:
    parts = _open_parts(first, doubts)
    meta = _read_meta(first.with_suffix(".json"), doubts)
    table_path = first.with_suffix(".frames.csv")
    listed = read_frames_table(table_path if table_path.exists() else None)
    origin_s = float(listed["source_time_s"][0]) if len(listed) else float("nan")
    table = _rows_of_present_pages(listed, parts, doubts)

    places = np.zeros(sum(len(part.offsets) for part in parts.values()), PLACE)
    places["part"] = np.concatenate([np.full(len(part.offsets), number) for number, part in parts.items()])
    places["page"] = np.concatenate([np.arange(len(part.offsets)) for part in parts.values()])
    if not np.array_equal(table["page"], places["page"][: len(table)]):
        raise Error(f"Cannot read {table_path}: its rows are not those of the recording's pages.")
    places["time_s"] = np.nan
    places["time_s"][: len(table)] = table["source_time_s"] - origin_s
    if len(table) < len(places):
        doubts.append(
            f"{table_path.name} lacks the last {len(places) - len(table)} pages, so they have no time."
        )

    if "doubt_from" in (table.dtype.names or ()) and np.isfinite(table["doubt_from"]).any():
        doubts.append("It is not certain which page is which channel. See table['doubt'].")

    rows, columns = parts[0].shape[:2]
    pages = Frames(parts, places, (rows, columns))
    sets, numbers, size = _arrange(places, table, meta, (rows, columns))
    frames = pages if sets is places else Frames(parts, _unswapped(sets, numbers, meta), size)
    rois = rois_in(last_settings(meta), size) if meta else []
    return Run(first, frames, pages, numbers, table, meta, _markers(meta, numbers, origin_s), rois)


def _open_parts(first: Path, doubts: list[str]) -> dict[int, Part]:
    number = part_number(first)
    if number is None:
        raise Error(f"{first} is not a recording of Ringscope's. tifffile reads other TIFFs.")
    if number > 0:
        raise Error(f"{first} is a later part of a recording. Load the first, which has no _{number:04}.")
    parts = {0: open_part(first)}
    name = re.compile(re.escape(first.stem) + r"_(\d{4,})" + re.escape(first.suffix))
    later = {int(found[1]): path for path in first.parent.iterdir() if (found := name.fullmatch(path.name))}
    for number, path in sorted(later.items()):
        if number == 0 or not path.is_file() or part_number(path) != number:
            continue
        try:
            part = open_part(path)
            if (part.shape, part.dtype) != (parts[0].shape, parts[0].dtype):
                raise Error(f"{path} has frames of another size or type.")
            parts[number] = part
        except Error as cause:
            doubts.append(f"A part is left out. {cause}")
    return parts


def _read_meta(path: Path, doubts: list[str]) -> dict[str, Any]:
    if not path.exists():
        doubts.append(f"{path.name} is missing, so the markers, ROIs and channels are unknown.")
        return {}
    meta = read_document(path)
    if not meta["finished"]:
        doubts.append("This recording was not finished. It has the frames that were written whole.")
    elif lost := meta["frames"]["lost_recorder"] + meta["frames"]["lost_source"]:
        doubts.append(f"Frames lost during this recording: {lost}. See table['lost_before'].")
    if meta.get("continued_in"):
        doubts.append(f"This recording goes on in {meta['continued_in']}.")
    return meta


def _rows_of_present_pages(table: NDArray[Any], parts: Mapping[int, Part], doubts: list[str]) -> NDArray[Any]:
    is_present = np.zeros(len(table), bool)
    for number, part in parts.items():
        is_present |= (table["part"] == number) & (table["page"] < len(part.offsets))
    if not is_present.all():
        names = ", ".join(map(str, np.unique(table["part"][~is_present])))
        doubts.append(f"{np.sum(~is_present)} recorded pages are missing, from part {names}.")
    return np.asarray(table[is_present])


def _arrange(
    places: NDArray[Any], table: NDArray[Any], meta: Mapping[str, Any], size: tuple[int, int]
) -> tuple[NDArray[Any], NDArray[np.int64], tuple[int, int]]:
    """The places of each frame's channels, the frames' numbers in the live run, and the size of a channel."""
    layout = meta.get("channel_layout", "")
    if layout.startswith("interleaved:"):
        count = int(layout.partition(":")[2])
        if len(table) == 0:
            raise Error(
                "Without its .frames.csv, it is unknown which page of this recording is which channel."
            )
        members = np.arange(len(table) - count + 1)[:, np.newaxis] + np.arange(count)
        cycles, phases = table["cycle"][members], table["phase"][members]
        members = members[((phases == np.arange(count)) & (cycles == cycles[:, :1])).all(axis=1)]
        return places[members], table["set"][members[:, 0]], size

    first_unlisted = table["sequence"][-1] + 1 if len(table) else meta.get("first_frame", 0)
    numbers = np.concatenate([table["sequence"], first_unlisted + np.arange(len(places) - len(table))])
    if not layout:
        return places, numbers, size
    halves = np.stack([places, places], axis=1)
    rows, columns = size
    if layout == "split:left-right":
        halves["x"][:, 1] = columns // 2
        return halves, numbers, (rows, columns // 2)
    if layout == "split:top-bottom":
        halves["y"][:, 1] = rows // 2
        return halves, numbers, (rows // 2, columns)
    raise Error(f"This package does not know the channel layout {layout}. Install a newer one.")


def _unswapped(sets: NDArray[Any], numbers: NDArray[np.int64], meta: Mapping[str, Any]) -> NDArray[Any]:
    """Puts the channels in the order that the user had chosen at each frame."""
    swaps = np.zeros(len(sets), np.int64)
    for frame, settings in settings_in_turn(meta):
        swaps[numbers >= frame] = settings["options"].get("swap-channels") or 0
    count = sets.shape[1]
    return np.take_along_axis(sets, (np.arange(count) + swaps[:, np.newaxis]) % count, axis=1)


def _markers(meta: Mapping[str, Any], numbers: NDArray[np.int64], origin_s: float) -> list[Marker]:
    ascending = np.maximum.accumulate(numbers)  # Playback may have jumped while a file was recorded.
    markers = []
    for entry in meta.get("markers", []):
        # A marker that is set before the first recorded frame has come lies on the frame before it.
        if entry["frame"] < meta["first_frame"] - 1 or len(numbers) == 0:
            continue
        frame = min(int(np.searchsorted(ascending, entry["frame"])), len(numbers) - 1)
        time_s = None if entry["time_s"] is None or np.isnan(origin_s) else entry["time_s"] - origin_s
        markers.append(Marker(frame, time_s, entry["label"], entry.get("sent"), entry.get("delay_ms")))
    return sorted(markers, key=lambda marker: marker.frame)
