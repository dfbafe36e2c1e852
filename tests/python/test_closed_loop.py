"""--trigger, --send and --markers-from, against a pseudo-terminal and an OSC receiver on loopback."""

import json
import os
import pathlib
import select
import signal
import socket
import struct
import subprocess
import time

import numpy as np
import pytest
from recordings import PLAIN_ROUTE

# With a threshold of 100 the trace must come back to 90, so frame 5 does not fire. Frames are 0.1 s apart.
TRACE = [0, 0, 150, 150, 95, 150, 0, 101, 0, 200, 0, 0, 0, 100, 0, 120]
CROSSINGS = [2, 7, 9, 15]
FILM = "film.npy --frame-interval 0.1 --preset rois.json"
LIVE = "demo --size 32x24 --fps 50"


@pytest.fixture(autouse=True)
def film(private_folders):
    frames = np.zeros((len(TRACE), 8, 16), np.uint16)
    frames[:, :, 8:] = np.array(TRACE)[:, None, None]
    np.save("film.npy", frames)
    rois = [
        {"name": name, "shape": "rectangle", "outlines": [[[x, 0], [x + 8, 8]]]}
        for name, x in [("quiet", 0), ("cell", 8)]
    ]
    pathlib.Path("rois.json").write_text(json.dumps({"format_version": 1, "options": {}, "rois": rois}))


class Line:
    """The far end of a serial line."""

    def __init__(self):
        self.far, self.near = os.openpty()
        self.address = "serial:" + os.ttyname(self.near)

    def received(self):
        data = b""
        while select.select([self.far], [], [], 0.1)[0]:
            data += os.read(self.far, 4096)
        return data

    def unplug(self):
        if self.far is not None:
            os.close(self.far)
            self.far = None


@pytest.fixture
def line():
    line = Line()
    yield line
    line.unplug()
    os.close(line.near)


@pytest.fixture
def receiver():
    with socket.socket(socket.AF_INET, socket.SOCK_DGRAM) as receiver:
        receiver.bind(("127.0.0.1", 0))
        yield receiver


def packets(receiver):
    found = []
    while select.select([receiver], [], [], 0.1)[0]:
        found.append(receiver.recv(4096))
    return found


@pytest.fixture
def process(program):
    def run(arguments):
        return subprocess.run(
            [program, "process", *arguments.split(), *PLAIN_ROUTE],
            capture_output=True,
            text=True,
            timeout=120,
        )

    return run


def document(name):
    return json.loads(pathlib.Path(name).read_text())


def wait_until(holds):
    deadline = time.monotonic() + 120
    while not holds():
        assert time.monotonic() < deadline
        time.sleep(0.01)


def rows_recorded():
    table = pathlib.Path("run.frames.csv")
    return table.read_text().count("\n") - 1 if table.exists() else 0


def test_each_firing_is_a_byte_and_a_marker_with_its_delay(process, line):
    done = process(f"{FILM} --trigger cell>100 --send {line.address} --record run.tif --traces t.csv")
    assert done.returncode == 0, done.stderr
    assert line.received() == b"\x01" * len(CROSSINGS)
    run = document("run.json")
    assert [(m["frame"], m["label"], m["sent"]) for m in run["markers"]] == [
        (n, "trigger", True) for n in CROSSINGS
    ]
    assert all(m["delay_ms"] > m["latency_ms"] > 0 for m in run["markers"])
    median = np.median([m["delay_ms"] for m in run["markers"]])
    assert run["triggers"]["median_delay_ms"] == pytest.approx(median)
    assert (
        f"4 fired, 4 sent. Delay from the frame's arrival to the write: median {median:.3f} ms" in done.stdout
    )
    assert document("t.csv.meta.json")["markers"] == run["markers"]

    # Neither the recording nor its settings know the output.
    assert line.address not in pathlib.Path("run.json").read_text()
    assert process("run.tif --as-recorded").returncode == 0
    assert line.received() == b""


@pytest.mark.parametrize(
    ("options", "name", "frames"),
    [
        (f"{FILM} --trigger cell>100", b"cell\0\0\0\0", CROSSINGS),
        (f"{FILM} --trigger cell>100 --hysteresis 5 --refractory 0.3", b"cell\0\0\0\0", [2, 5, 9, 15]),
        (f"{FILM} --trigger quiet>100", b"", []),
        ("film.npy --trigger whole<10", b"whole\0\0\0", [0, 6, 8, 10, 14]),
        ("film.npy --channels split:left-right --trigger whole.1>100", b"whole.1\0", CROSSINGS),
    ],
)
def test_osc_messages_name_the_roi_and_the_frame(process, receiver, options, name, frames):
    done = process(f"{options} --send osc:127.0.0.1:{receiver.getsockname()[1]}")
    assert done.returncode == 0, done.stderr
    assert packets(receiver) == [b"/ringscope/trigger\0\0,si\0" + name + struct.pack(">i", n) for n in frames]


def test_a_trigger_with_no_output_only_marks(process):
    done = process(f"{FILM} --trigger cell>100 --record run.tif")
    assert "Triggers: 4 fired, 0 sent.\n" in done.stdout
    assert [m["label"] for m in document("run.json")["markers"]] == ["trigger (not sent)"] * 4


def test_bytes_become_markers_and_unplugging_costs_no_frame(program, start, line):
    options = f"{LIVE} --trigger whole>0 --send {line.address} --markers-from {line.address} --record run.tif"
    running = start(program, "process", *options.split())
    assert select.select([line.far], [], [], 120)[0] and line.received() == b"\x01"
    os.write(line.far, b"\x02A")
    wait_until(lambda: pathlib.Path("run.json").exists() and len(document("run.json")["markers"]) == 3)
    line.unplug()
    while "unplugged" not in (said := running.stderr.readline()):
        assert said
    before = rows_recorded()
    wait_until(lambda: rows_recorded() > before + 10)
    running.send_signal(signal.SIGINT)
    assert running.wait(120) == 1
    run = document("run.json")
    assert [m["label"] for m in run["markers"]] == ["trigger", "serial 2", "serial 65"]
    assert run["finished"] and run["failure"] is None and run["frames"]["lost_recorder"] == 0
    assert f"Markers from {line.address[7:]}: 2." in running.stdout.read()


@pytest.mark.parametrize(
    ("options", "status", "words"),
    [
        (
            "--trigger soma>1",
            2,
            'watches "soma", and no ROI\'s trace has that name. There are "quiet" and "cell"',
        ),
        ("--trigger cell", 2, "in quotes"),
        ("--send serial:missing", 2, "Add --trigger"),
        ("--refractory 1", 2, "Add --trigger"),
        ("--trigger cell>1 --send osc:9000", 2, "osc:HOST:PORT"),
        ("--trigger cell>1 --send serial:missing", 1, "missing: there is no such device"),
        ("--markers-from serial:film.npy", 1, "not a serial line"),
    ],
)
def test_what_cannot_work_is_refused_before_anything_is_written(process, options, status, words):
    done = process(f"{FILM} {options} --record run.tif")
    assert done.returncode == status and words in done.stderr and done.stderr.count("\n") == 1
    assert not list(pathlib.Path().glob("run*"))


def test_a_refractory_time_needs_the_frames_times(process, line):
    done = process(f"film.npy --trigger whole>50 --refractory 1 --send {line.address}")
    assert done.returncode == 1 and "--frame-interval" in done.stderr
    assert line.received() == b""


def test_a_preset_cannot_arm_an_output(process, line):
    options = {"trigger": "whole>50", "send": line.address}
    pathlib.Path("arming.json").write_text(json.dumps({"format_version": 2, "options": options}))
    done = process("film.npy --preset arming.json")
    assert done.returncode != 0 and '"send"' in done.stderr
    assert line.received() == b""
