"""Reads the recordings in a list with tifffile, and fails on any difference or complaint."""

import json
import logging
import sys
from pathlib import Path

import numpy as np
import tifffile

TYPES = {"mono8": "u1", "mono16": "u2", "int16": "i2", "float32": "f4", "rgb8": "u1"}


class Complaint(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        sys.exit(f"tifffile complains: {record.getMessage()}")


def painted(number: int, size: int) -> bytes:
    at = np.arange(4, size)
    return np.uint32(number).tobytes() + (7 * number + at + at // 251).astype("u1").tobytes()


def check(frames: int, kind: str, first: Path) -> None:
    number = 0
    for part in [first, *sorted(first.parent.glob(f"{first.stem}_????.tif"))]:
        with tifffile.TiffFile(part) as tiff:
            stack = tiff.asarray().reshape(-1, *tiff.pages[0].shape)
            assert tiff.imagej_metadata["finterval"] == 0.1, part
        assert stack.dtype == TYPES[kind] and stack.ndim == 3 + (kind == "rgb8"), part
        for frame in stack:
            assert frame.tobytes() == painted(number, frame.nbytes), (part, number)
            number += 1
    assert number == frames, (first, number, frames)
    run = json.loads(first.with_suffix(".json").read_text())
    assert run["finished"] == first.name.startswith("finished"), first


logging.getLogger("tifffile").addHandler(Complaint(logging.WARNING))
for line in Path(sys.argv[1]).read_text(encoding="utf-8").splitlines():
    count, pixel_type, path = line.split("\t")
    check(int(count), pixel_type, Path(path))
