"""The JSON and the tables that lie beside a recording or an export."""

from __future__ import annotations

import copy
import csv
import json
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ._error import Error

NEWEST_FORMAT_VERSION = 1

_INTEGERS = "frame sequence lost_before lost_source lost_recorder part page set cycle phase".split()
_FLOATS = "host_time_s source_time_s camera_frame doubt_from".split()
_FIRST_HEADER = (
    "frame,sequence,host_time_s,source_time_s,source_clock,lost_before,lost_why,lost_source,lost_recorder,"
    "camera_frame,part,page"
)


def read_document(path: Path) -> dict[str, Any]:
    """run.json or FILE.meta.json."""
    try:
        document: dict[str, Any] = json.loads(path.read_bytes())
        version = int(document["format_version"])
    except (ValueError, KeyError, TypeError) as cause:
        raise Error(f"Cannot read {path}: it is damaged, or not Ringscope's ({cause}).") from None
    if version > NEWEST_FORMAT_VERSION:
        raise Error(
            f"Cannot read {path}: its format version is {version}, and this package knows "
            f"{NEWEST_FORMAT_VERSION}. Install a newer one."
        )
    return document


def settings_in_turn(document: Mapping[str, Any]) -> Iterator[tuple[int, dict[str, Any]]]:
    """Each frame from which other settings held, with those. It changes the dictionary that it last gave."""
    state = {"settings": copy.deepcopy(document["settings"])}
    yield 0, state["settings"]
    for change in document["changes"]:
        for step in change["patch"]:
            if step["path"].startswith("/settings/"):
                _apply(step, state)
        yield change["frame"], state["settings"]


def last_settings(document: Mapping[str, Any]) -> dict[str, Any]:
    return list(settings_in_turn(document))[-1][1]


def _apply(step: Mapping[str, Any], target: Any) -> None:
    """One step of a JSON Patch. Ringscope writes only add, remove and replace."""
    *way, name = (key.replace("~1", "/").replace("~0", "~") for key in step["path"].split("/")[1:])
    for key in way:
        target = target[int(key) if isinstance(target, list) else key]
    place = name if isinstance(target, dict) else len(target) if name == "-" else int(name)
    if step["op"] == "remove":
        del target[place]
    elif step["op"] == "add" and isinstance(target, list):
        target.insert(int(place), copy.deepcopy(step["value"]))
    else:
        target[place] = copy.deepcopy(step["value"])


def read_rows(path: Path) -> tuple[list[str], list[list[str]]]:
    """A table's header and rows, without a last row that a kill has cut short."""
    with open(path, encoding="utf-8-sig", errors="replace", newline="") as file:
        header, *rows = list(csv.reader(line for line in file if line.endswith("\n"))) or [[]]
    rows = [row for row in rows if row]
    if any(len(row) != len(header) for row in rows):
        raise Error(f"Cannot read {path}: a row has another number of cells than the header.")
    return header, rows


def as_floats(cells: list[str]) -> NDArray[np.float64]:
    return np.array([float(cell or "nan") for cell in cells], np.float64)


def read_frames_table(path: Path | None) -> NDArray[Any]:
    """run.frames.csv as a structured array. With no path, it has no rows."""
    header, rows = read_rows(path) if path else (_FIRST_HEADER.split(","), [])
    columns: list[NDArray[Any]] = []
    try:
        if not set(header) >= set(_FIRST_HEADER.split(",")):
            raise ValueError("columns are missing")
        for index, name in enumerate(header):
            cells = [row[index] for row in rows]
            columns.append(
                as_floats(cells)
                if name in _FLOATS
                else np.array(cells, np.int64 if name in _INTEGERS else str)
            )
        table = np.empty(len(rows), [(name, column.dtype) for name, column in zip(header, columns)])
    except (ValueError, OverflowError) as cause:
        raise Error(f"Cannot read {path}: it is damaged ({cause}).") from None
    for name, column in zip(header, columns):
        table[name] = column
    return table
