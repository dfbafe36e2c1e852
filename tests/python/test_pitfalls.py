"""Inputs that must end in a notice or a refusal, and not in a wrong number."""

import json
import pathlib
import subprocess
import time

import numpy as np
import pytest
import ringscope
import tifffile
from bridge_support import QUICK, column, finish, numbered, rows_of
from scipy import ndimage


@pytest.fixture
def process(program):
    def run(words, status=0):
        command = [program, "process", *words.split(), *QUICK, "--overwrite"]
        done = subprocess.run(command, capture_output=True, text=True, timeout=300)
        assert done.returncode == status, done.stderr
        return done.stderr

    return run


def save(name, frames):
    tifffile.imwrite(name, np.asarray(frames).astype(np.uint16), imagej=True, metadata={"axes": "TYX"})


def save_roi(name, box):
    roi = {"name": name, "shape": "rectangle", "outlines": [box]}
    pathlib.Path("roi.json").write_text(json.dumps({"format_version": 1, "options": {}, "rois": [roi]}))


def tissue(dx):
    scene = ndimage.gaussian_filter(np.random.default_rng(1).normal(0, 1500, (64, 104)), 1.5) + 2000
    return scene[:, 20 - dx:84 - dx]


def test_a_reference_beyond_the_search_limit_is_refused(process):
    save("movie.tif", [tissue(0)] * 4)
    save("far.tif", [tissue(9)])
    words = "movie.tif --motion rigid --template first:2 --op subtract --reference far.tif --max-shift"
    assert "reference cannot be moved" in process(f"{words} 4", status=1)
    process(f"{words} 12")


def test_the_border_of_a_moving_baseline_is_not_called_near_zero(process):
    save("movie.tif", [tissue(dx) for dx in (0, 8, -8, 4, 0, 0, 0, 0)])
    assert "near zero" not in process("movie.tif --motion rigid --op dff --reference first:4 --offset 100")


def test_a_baseline_that_skipped_repeats_leave_incomplete_is_named(process):
    save("movie.tif", [numbered(frame // 3) for frame in range(12)])
    assert "got 4 without the repeats" in process("movie.tif --op dff --offset 1 --reference first:6 --skip-repeats")


def test_the_background_itself_has_no_events(process):
    save("movie.tif", 3001 + (np.random.default_rng(2).random((200, 24, 32)) < 0.002))
    save_roi("empty", [[0, 0], [7, 9]])
    process("movie.tif --preset roi.json --background empty --summary summary.csv")
    assert rows_of("summary.csv")[0]["events"] == "0"


def test_a_ratio_does_not_lose_the_ratio_of_its_neuropil(process):
    frame = np.hstack([np.full((24, 16), 100), np.full((24, 16), 50)])
    frame[8:12, 6:10], frame[8:12, 22:26] = 300, 200
    save("movie.tif", [frame] * 2)
    save_roi("cell", [[6, 8], [10, 12]])
    words = "movie.tif --preset roi.json --channels split:left-right --combine ratio --neuropil 0.7 --traces t.csv"
    assert "not subtracted" in process(words)
    assert column("t.csv", "cell", float) == [1.5, 1.5]


def test_recorded_offsets_are_not_given_to_other_channels(process):
    save("movie.tif", [numbered(500)] * 2)
    process("movie.tif --pair movie.tif --offset 10 --offset 200 --record run.tif")
    assert "recorded channels" in process("run.tif --as-recorded --channel 0", status=2)
    process("run.tif --as-recorded --channel 0 --offset 10")


def test_a_sender_is_warned_of_a_time_that_goes_back_and_of_a_late_first_number(start, program):
    run = start(program, "process", "push:rig", "--channels", "interleaved:2", "--stats", "stats.csv", *QUICK)
    with ringscope.push("rig") as camera:
        for number in range(1, 7):
            camera.send(numbered(number), number=number)
    finish(run)
    assert "phase_unknown" in pathlib.Path("stats.csv.meta.json").read_text()

    run = start(program, "process", "push:rig", *QUICK)
    with ringscope.push("rig") as camera:
        for time_s in (0, 1, 2, 1.9, 3):
            camera.send(numbered(0), time_s=time_s)
    assert "went back" in finish(run)[2]


def test_a_script_keeps_an_early_marker_and_hears_of_what_is_missing(start, program):
    run = start(program, "process", "push:rig", "--listen", "rig", *QUICK)
    with ringscope.push("rig") as camera, ringscope.connect("rig") as scope:
        for options, cause in (({"dark": "absent.tif"}, "absent.tif"), ({"trigger": "typo>1"}, "typo")):
            with pytest.raises(ringscope.Error, match=cause):
                scope.set(**options)
        camera.send(numbered(0))
        scope.record("run.tif")
        scope.mark("stimulus")
        camera.send(numbered(1))
    finish(run)
    assert [(marker.frame, marker.label) for marker in ringscope.load("run.tif").markers] == [(0, "stimulus")]


def test_a_reader_that_is_behind_at_the_end_is_told_what_it_missed(start, program):
    start(program, "process", "push:rig", "--listen", "rig", *QUICK)
    with ringscope.connect("rig") as scope:
        with ringscope.push("rig") as camera:
            frames = scope.frames("raw")
            for number in range(25):
                camera.send(numbered(number))
        told = 0
        for frame in frames:
            told += 1 + frame.skipped
            time.sleep(0.1)
    assert told == 25
