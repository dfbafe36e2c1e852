"""Measures the bridge: the rate of pushing against memcpy, and what a reader that never reads costs.

Usage: python benchmark.py [PROGRAM] [--seconds S]. It needs the package and numpy.
"""

from __future__ import annotations

import argparse
import contextlib
import os
import re
import statistics
import subprocess
import time
from collections.abc import Callable, Iterator

import numpy as np

import ringscope

NAME = f"benchmark-{os.getpid()}"
ROUNDS = 5


@contextlib.contextmanager
def running(*command: str) -> Iterator[subprocess.Popen[str]]:
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            yield process
        finally:
            process.terminate()


def rate_of(step: Callable[[], object], seconds: float, finish: Callable[[], object] = lambda: None) -> float:
    began, count = time.perf_counter(), 0
    while time.perf_counter() - began < seconds:
        step()
        count += 1
    finish()
    return count / (time.perf_counter() - began)


def measure_pushing(program: str, seconds: float, title: str, *options: str) -> None:
    """A frame counts once Ringscope has copied it into its own memory. Copies and pushes take turns."""
    frame = np.random.default_rng(0).integers(0, 4096, (2048, 2048), np.uint16)
    copy = frame.copy()
    copied, pushed = [], []
    with running(program, "process", f"push:{NAME}", *options) as process:
        with ringscope.push(NAME, timeout_s=60) as camera:
            for _ in range(20):
                camera.send(frame)
            camera.flush()
            for _ in range(ROUNDS):
                copied.append(rate_of(lambda: np.copyto(copy, frame), seconds / ROUNDS))
                pushed.append(rate_of(lambda: camera.send(frame), seconds / ROUNDS, camera.flush))
        process.communicate()
    ratios = [push / memcpy for push, memcpy in zip(pushed, copied)]
    print(
        f"{title}: {statistics.median(pushed):.0f} frames/s, memcpy {statistics.median(copied):.0f}, "
        f"ratio {statistics.median(ratios):.2f} ({min(ratios):.2f} to {max(ratios):.2f})"
    )


def measure_idle_reader(program: str, seconds: float, with_readers: bool) -> None:
    """The source is the paced demo, which drops frames as a camera does."""
    demo = ("demo", "--size", "1024x1024", "--format", "mono16", "--fps", "50")
    with running(
        program, "process", *demo, "--frames", str(round(50 * seconds)), "--listen", NAME
    ) as process:
        with ringscope.connect(NAME, timeout_s=60) as scope:
            readers = [scope.frames("raw"), scope.frames("result")] if with_readers else []
            summary = process.communicate()[0]
    processed, dropped = (re.findall(pattern, summary)[0] for pattern in (r"Processed \d+", "Dropped.*"))
    print(f"With {len(readers)} readers that never read: {processed}. {dropped}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program", nargs="?", default="ringscope")
    parser.add_argument("--seconds", type=float, default=3, help="for each measurement")
    given = parser.parse_args()
    # `process` holds a sender back to the pace of processing. A small crop leaves only the bridge's own work.
    measure_pushing(given.program, given.seconds, "Pushing 2048x2048 mono16", "--crop", "0,0,64,64")
    measure_pushing(given.program, given.seconds, "Pushing and processing every pixel")
    for with_readers in (False, True):
        measure_idle_reader(given.program, given.seconds, with_readers)


if __name__ == "__main__":
    main()
