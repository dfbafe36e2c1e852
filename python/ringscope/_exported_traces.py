"""A table from `--traces`, matched to the frames of a recording."""

from __future__ import annotations

import re
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from ._error import Error
from ._rois import Roi, rois_in
from ._side_files import as_floats, last_settings, read_document, read_rows

if TYPE_CHECKING:
    from ._load import Run


@dataclass(frozen=True)
class ExportedTraces:
    rois: list[Roi]
    options: dict[str, Any]
    """The settings at the end of the export."""
    by_channel: dict[int, NDArray[np.float64]]
    """Each has a row for every recorded frame and a column for every ROI. NaN stands for no value."""


def read_traces(path: Path, run: Run) -> ExportedTraces:
    try:
        header, rows = read_rows(path)
        meta = read_document(path.with_name(path.name + ".meta.json"))
    except OSError as cause:
        raise Error(f"Cannot read {cause.filename}: {cause.strerror}.") from None
    if header[:2] != ["frame", "time_s"]:
        raise Error(f"{path} is not a table from --traces.")
    # A name that a spreadsheet would take for a formula has an apostrophe before it.
    header = [re.sub(r"^'(?=\s*[-+=@])", "", name) for name in header]
    settings = last_settings(meta)
    if settings["options"].get("channels") and run.frames.channels == 1:
        raise Error(f"The traces of {path} are of channels that {run.path.name} was not recorded with.")

    rows_of_frames = _rows_of_frames(path, meta, rows, run)
    size = run.frames.channel(0).shape[1], run.frames.channel(0).shape[2]
    whole = {"name": "whole", "shape": "rectangle", "outlines": [[[0, 0], size[::-1]]]}
    rois = rois_in({**settings, "rois": settings.get("rois") or [whole]}, size)

    def values(names: list[str]) -> NDArray[np.float64]:
        columns = [header.index(name, 2) for name in names]
        return np.stack(
            [as_floats([row[at] if row else "" for row in rows_of_frames]) for at in columns], axis=1
        )

    # A merge has NAME.0 and NAME.1. A ratio, or one channel alone, has NAME.
    named = {channel: [f"{roi.name}.{channel}" for roi in rois] for channel in range(run.frames.channels)}
    if run.frames.channels == 1 or not set(named[0]) <= set(header):
        named = {min(meta["source"].get("channel", 0), run.frames.channels - 1): [roi.name for roi in rois]}
    if not all(set(names) <= set(header[2:]) for names in named.values()):
        raise Error(f"{path} lacks the columns of the ROIs that its .meta.json lists.")
    return ExportedTraces(
        rois, settings["options"], {channel: values(names) for channel, names in named.items()}
    )


def _rows_of_frames(path: Path, meta: dict[str, Any], rows: list[list[str]], run: Run) -> list[list[str]]:
    """For each frame its row, or an empty one. The live run and a replay number their frames differently."""
    location = meta["source"]["location"]
    is_replay = Path(location).name == run.path.name
    if is_replay:
        numbers = list(range(len(run.frames)))
    elif location == run.meta.get("source", {}).get("location"):
        numbers = run.numbers.tolist()
    else:
        raise Error(
            f"The traces of {path} are of {location}, not of {run.path.name} or the run that recorded it."
        )
    by_frame = {int(row[0]): row for row in rows}
    matched = [by_frame.get(number, []) for number in numbers]
    if not any(matched):
        raise Error(f"{path} has no frame of {run.path.name}.")
    # Another run of the same camera has the same numbers, but not the same times.
    offsets = as_floats([row[1] if row else "" for row in matched]) - run.times
    offsets = offsets[np.isfinite(offsets)]
    if not is_replay and offsets.size > 0 and np.ptp(offsets) > 1e-6:
        raise Error(f"The times in {path} are not those of {run.path.name}, so it is of another run.")
    return matched
