"""The TIFFs of a recording: uncompressed pages of one format, each in a single strip."""

from __future__ import annotations

import os
import re
import struct
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ._error import Error

_WIDTH, _HEIGHT, _BITS, _STRIP_OFFSETS, _SAMPLES, _SAMPLE_FORMAT = 256, 257, 258, 273, 277, 339
_SHORT = 3
_ENTRY_BYTES = 12
_MOST_DIRECTORY_BYTES = 256


@dataclass(frozen=True)
class Part:
    """One file of a recording."""

    path: Path
    shape: tuple[int, ...]
    """Of a page: rows, columns, and for RGB 3."""
    dtype: np.dtype[Any]
    offsets: NDArray[np.int64]
    """Where the pixels of each whole page begin."""

    def read(self, page: int) -> NDArray[Any]:
        pixels = np.empty(self.shape, self.dtype)
        with open(self.path, "rb") as file:
            file.seek(int(self.offsets[page]))
            if file.readinto(pixels.reshape(-1).view(np.uint8).data) != pixels.nbytes:
                raise Error(f"{self.path} has lost frames since it was loaded.")
        return pixels


def part_number(path: Path) -> int | None:
    """Which part of a recording this is, from 0. None for any other file, or one that ImageJ saved anew."""
    with open(path, "rb") as file:
        mark = re.match(rb".{8}ImageJ=[^\n]*\nringscope_recording_part=(\d+)", file.read(128), re.DOTALL)
    return int(mark[1]) if mark else None


def _tags(directory: bytes, order: str) -> dict[int, int]:
    tags = {}
    for index in range(struct.unpack_from(order + "H", directory)[0]):
        at = 2 + index * _ENTRY_BYTES
        tag, kind = struct.unpack_from(order + "HH", directory, at)
        tags[tag] = struct.unpack_from(order + ("H" if kind == _SHORT else "I"), directory, at + 8)[0]
    return tags


def _page_format(tags: dict[int, int], order: str) -> tuple[tuple[int, ...], np.dtype[Any]]:
    if tags[_SAMPLES] == 3:
        return (tags[_HEIGHT], tags[_WIDTH], 3), np.dtype(np.uint8)
    kind = {1: "u", 2: "i", 3: "f"}[tags[_SAMPLE_FORMAT]]
    return (tags[_HEIGHT], tags[_WIDTH]), np.dtype(f"{order}{kind}{tags[_BITS] // 8}")


def _page_offsets(descriptor: int, at: int, order: str, page_bytes: int) -> list[int]:
    """Follows the links from the directory at `at`. Ringscope links a page only once it is written."""
    size = os.fstat(descriptor).st_size
    short, long = struct.Struct(order + "H"), struct.Struct(order + "I")
    strip_entry: dict[int, int] = {}  # By the number of entries, which only the first directory has more of.
    offsets: list[int] = []
    while True:
        directory = os.pread(descriptor, _MOST_DIRECTORY_BYTES, at)
        try:
            (entries,) = short.unpack_from(directory)
            if entries not in strip_entry:
                strip_entry[entries] = list(_tags(directory, order)).index(_STRIP_OFFSETS)
            (pixels_at,) = long.unpack_from(directory, 2 + strip_entry[entries] * _ENTRY_BYTES + 8)
            (next_at,) = long.unpack_from(directory, 2 + entries * _ENTRY_BYTES)
        except (struct.error, ValueError):
            return offsets
        if not at < pixels_at <= size - page_bytes:
            return offsets
        offsets.append(pixels_at)
        if next_at <= at:
            return offsets
        at = next_at


def open_part(path: Path) -> Part:
    with open(path, "rb") as file:
        head = file.read(8)
        order = "<" if head.startswith(b"II") else ">"
        (first,) = struct.unpack_from(order + "I", head, 4)
        try:
            tags = _tags(os.pread(file.fileno(), _MOST_DIRECTORY_BYTES, first), order)
            shape, dtype = _page_format(tags, order)
        except (struct.error, KeyError, TypeError):
            raise Error(f"Cannot read {path}: its first page is damaged.") from None
        page_bytes = shape[0] * shape[1] * (3 if len(shape) == 3 else dtype.itemsize)
        return Part(
            path, shape, dtype, np.array(_page_offsets(file.fileno(), first, order, page_bytes), np.int64)
        )
