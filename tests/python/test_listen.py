import concurrent.futures
import json
import math
import os
import signal
import time

import numpy as np
import pytest
import ringscope
import tifffile
from bridge_support import PATIENCE_S, QUICK, column, eventually, finish, json_in, numbered
from ringscope._option_text import option_text


@pytest.fixture
def process(start, program):
    return lambda source, *options: start(program, "process", source, "--listen", "rig", *QUICK, *options)


@pytest.fixture
def demo(process):
    return lambda *options: process("demo", "--size", "32x24", "--format", "mono16", "--fps", "200", *options)


@pytest.fixture
def roi_preset(tmp_path):
    roi = {"name": "soma, left", "shape": "rectangle", "outlines": [[[0, 0], [4, 2]]]}
    (tmp_path / "rois.json").write_text(json.dumps({"format_version": 1, "options": {}, "rois": [roi]}))
    return "rois.json"


def test_a_script_sets_records_marks_and_reads_its_own_frames(process, roi_preset):
    run = process("push:rig")
    with ringscope.push("rig") as camera, ringscope.connect("rig") as scope:
        # All of this comes before the first frame, while the source still waits.
        scope.set(preset=roi_preset, offset=100)
        scope.record("run.tif")
        with pytest.raises(ringscope.Error, match="running already"):
            scope.record("other.tif")
        with pytest.raises(ringscope.Error, match="no frame to mark"):
            scope.mark("early")
        raw, result = scope.frames("raw"), scope.frames("result")
        for number in range(10):
            camera.send(numbered(number), time_s=number / 4)
        assert scope.mark('stimulus "µ"') == 9
        camera.send(numbered(10), time_s=2.5)
        recorded = scope.stop_recording()
        assert (recorded.frames, recorded.path.name) == (11, "run.tif")
        assert np.array_equal(tifffile.imread("run.tif"), [numbered(number) for number in range(11)])
        [marker] = json_in("run.json")["markers"]
        assert (marker["frame"], marker["label"]) == (9, 'stimulus "µ"')

        frames = [(next(raw), next(result)) for _ in range(11)]
        for number, (sent, values) in enumerate(frames):
            assert sent.pixels.dtype == np.uint16 and np.array_equal(sent.pixels, numbered(number))
            assert np.array_equal(values.pixels, numbered(number).astype("f4") - 100)
            for frame in (sent, values):
                assert (frame.number, frame.time_s, frame.skipped) == (number, number / 4, 0)
                assert frame.traces == {"soma, left": pytest.approx(numbered(number)[:2, :4].mean() - 100)}
        with pytest.raises(ringscope.Error, match="cut off its sender"):
            scope.set(frames=5)
        camera.close()
        assert list(raw) == []
    assert finish(run)[0] == 0


def test_a_refusal_changes_nothing_and_does_not_end_the_run(demo, tmp_path):
    run = demo()
    (tmp_path / "taken.tif").write_text("precious")
    refused = [
        ({"op": "magic"}, "--op magic"),
        ({"bin": 2, "crop": (0, 0, 5000, 5000)}, "crop"),
        ({"dark": "absent.tif"}, "absent.tif"),
        ({"device": "no such device"}, "no such device"),
        ({"colour": "red"}, "cannot set --colour"),
        ({"send": "serial:absent"}, "cannot set --send"),
        ({"out": "out.tif"}, "cannot set --out"),
        ({"listen": "other"}, "cannot set --listen"),
    ]
    with ringscope.connect("rig") as scope:
        for options, cause in refused:
            with pytest.raises(ringscope.Error, match=cause):
                scope.set(**options)
        for path, cause in (("taken.tif", "exists"), ("run.png", r"\.tif"), ("absent/run.tif", "absent")):
            with pytest.raises(ringscope.Error, match=cause):
                scope.record(path)
        with pytest.raises(ringscope.Error, match="no property"):
            scope.set_camera_property("exposure", 1)
        assert next(scope.frames("result")).pixels.shape == (24, 32)
        scope.set(crop=(0, 0, 16, 8))
        assert next(scope.frames("result")).pixels.shape == (8, 16)
        scope.set(crop=None, size=(16, 12))
        assert next(scope.frames("raw")).pixels.shape == (12, 16)

        scope.record("run.tif")
        marked = scope.mark("at once")
        assert scope.stop_recording().frames > 0
        assert marked in column("run.frames.csv", "sequence")
    assert (tmp_path / "taken.tif").read_text() == "precious"
    run.terminate()
    assert finish(run)[0] == 0


def test_a_trace_with_no_value_is_nan(process):
    process("push:rig", "--op", "dff", "--reference", "first:3")
    with ringscope.push("rig") as camera, ringscope.connect("rig") as scope:
        frames = scope.frames()
        for value in (100, 100, 100, 150):
            camera.send(np.full((24, 32), value, "u2"))
        traces = [next(frames).traces["whole"] for _ in range(4)]
    assert math.isnan(traces[0]) and traces[3] == pytest.approx(0.5)


def test_a_slow_reader_skips_and_is_told_and_an_idle_one_costs_no_frame(process):
    run = process("push:rig", "--stats", "stats.csv")
    with ringscope.push("rig") as camera, ringscope.connect("rig") as scope:
        idle = [scope.frames("raw"), scope.frames("result")]
        slow, newest = scope.frames("raw"), scope.frames("raw", only_newest=True)
        impatient = scope.frames("raw", timeout_s=0.01)
        with pytest.raises(ringscope.Error, match="No frame came"):
            next(impatient)
        for number in range(300):
            camera.send(numbered(number))
        for reader, most in ((slow, 100), (newest, 10)):
            got = [next(reader)]
            while got[-1].number < 299:
                got.append(next(reader))
            assert len(got) < most and len(got) + sum(frame.skipped for frame in got) == 300
            assert all(np.array_equal(frame.pixels, numbered(frame.number)) for frame in got)
        assert next(impatient).number == 0
        first = next(idle[0])
        assert first.skipped == first.number > 250
    assert "Dropped: 0 by the source, 0 by processing" in finish(run)[1]
    assert column("stats.csv", "frame") == list(range(300))


def test_large_frames_are_not_copied_for_an_idle_reader_until_it_asks_again(process):
    process("push:rig", "--crop", "0,0,32,24")
    large = np.zeros((512, 1024), "u2")
    with ringscope.push("rig") as camera, ringscope.connect("rig") as scope:
        idle, busy = (scope.frames(only_newest=True, timeout_s=PATIENCE_S) for _ in range(2))
        for pause_s in (0, 1.1, 0, 0, 0):
            camera.send(large)
            next(busy)
            time.sleep(pause_s)
        assert next(idle).number == 2
        camera.send(large)
        woken = next(idle)
        assert (woken.number, woken.skipped) == (5, 2)


@pytest.mark.parametrize("how", [signal.SIGKILL, signal.SIGTERM])
def test_killing_ringscope_raises_in_a_script_that_waits(process, start, how):
    run = process("push:rig")
    with ringscope.connect("rig") as scope:
        frames = scope.frames(timeout_s=PATIENCE_S)
        start("sh", "-c", f"sleep 0.2; kill -{how:d} {run.pid}")
        with pytest.raises(ringscope.Error, match="has quit"):
            next(frames)
        finish(run)
        for call in (lambda: scope.set(bin=2), lambda: scope.mark("late"), scope.frames):
            with pytest.raises(ringscope.Error):
                call()


def test_closing_ends_a_loop_on_another_thread(process):
    process("push:rig")
    with concurrent.futures.ThreadPoolExecutor() as threads:
        with ringscope.connect("rig") as scope:
            loop = threads.submit(list, scope.frames(timeout_s=PATIENCE_S))
            time.sleep(0.1)
        assert loop.result() == []


def test_a_merge_has_its_channels_first(process):
    process("push:rig", "--channels", "interleaved:2")
    with ringscope.push("rig") as camera, ringscope.connect("rig") as scope:
        readers = scope.frames("raw"), scope.frames("result")
        for number in range(2):
            camera.send(numbered(100 * number), number=number)
        for frame in map(next, readers):
            assert np.array_equal(frame.pixels, [numbered(0), numbered(100)])
            assert frame.traces == {"whole.0": numbered(0).mean(), "whole.1": numbered(100).mean()}


def test_a_name_in_use_stops_the_second_run_before_it_writes(demo):
    demo()
    with ringscope.connect("rig") as scope:
        status, _, messages = finish(demo("--record", "run.tif"))
        assert status == 1 and "--listen rig is in use" in messages
        assert not os.path.exists("run.tif")
        assert next(scope.frames()).pixels.shape == (24, 32)


def test_the_window_waits_for_the_next_sender_and_keeps_what_a_script_sets(start, program, monkeypatch):
    monkeypatch.setenv("QT_QPA_PLATFORM", "offscreen")
    run = start(program, "push:rig", "--listen", "rig", *QUICK)
    with ringscope.connect("rig", timeout_s=PATIENCE_S) as scope:
        scope.record("run.tif")
        for first in (0, 5):
            with ringscope.push("rig") as camera:
                for number in range(first, first + 5):
                    camera.send(numbered(number), number=number * 2)
        scope.set(lut="fire", gamma=0.5)
        with pytest.raises(ringscope.Error, match="crop"):
            scope.set(crop="0,0,5000,5000")
        with pytest.raises(ringscope.Error, match="absent.tif"):
            scope.set(source="absent.tif")
        recorded = scope.stop_recording()
        assert (recorded.frames, recorded.lost_by_source) == (10, 8)
    run.terminate()
    assert finish(run)[0] == 0
    assert tifffile.imread("run.tif")[:, 0, 0].tolist() == list(range(10))
    # The window saves the settings that its panels show.
    options = json_in("xdg_config_home/ringscope/settings.json")["options"]
    assert (options["lut"], options["gamma"], options["crop"]) == ("fire", 0.5, None)

    # The next start was not asked to listen.
    run = start(program, "--listen", "again", "--size", "32x24")
    with ringscope.connect("again", timeout_s=PATIENCE_S) as scope:
        assert eventually(lambda: next(scope.frames(timeout_s=PATIENCE_S)))
        with pytest.raises(ringscope.Error, match="No Ringscope"):
            ringscope.push("rig", timeout_s=0)


def test_options_are_written_as_on_the_command_line(tmp_path):
    (tmp_path / "fire").touch()
    (tmp_path / "my.lut").touch()
    cases = [
        ("range", (0, 1.5), "0:1.5"),
        ("range", [(0, 1), "auto"], "0:1\x1fauto"),
        ("offset", np.array([100, 110]), "100\x1f110"),
        ("channels", [0, 2], "0,2"),
        ("side-by-side", True, "true"),
        ("gamma", np.float32(0.5), "0.5"),
        ("lut", "fire", "fire"),
        ("lut", "my.lut", str(tmp_path / "my.lut")),
        ("dark", "absent.tif", str(tmp_path / "absent.tif")),
    ]
    assert [option_text(option, value) for option, value, _ in cases] == [text for _, _, text in cases]
