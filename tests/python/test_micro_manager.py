"""mm: against Micro-Manager's real core and its DemoCamera."""

import os
import pathlib
import signal
import subprocess
import sys
import time

import numpy as np
import pytest
import ringscope
import tifffile
from bridge_support import PATIENCE_S, QUICK, column, eventually, finish, json_in

pymmcore = pytest.importorskip("pymmcore")
adapters = pytest.importorskip("mm_test_adapters")

CONFIGURATION = """Property,Core,Initialize,0
Device,Hub,DemoCamera,DHub
Device,Camera,DemoCamera,DCam
Parent,Camera,Hub
Property,Core,Initialize,1
Property,Core,Camera,Camera
Property,Camera,OnCameraCCDXSize,64
Property,Camera,OnCameraCCDYSize,48
"""


@pytest.fixture
def process(start, program, monkeypatch):
    monkeypatch.setenv("RINGSCOPE_PYTHON", sys.executable)
    monkeypatch.setenv("RINGSCOPE_MM_BUFFER_MB", "1")
    # The driver must not need the package.
    monkeypatch.delenv("PYTHONPATH")

    def start_with(*options, **properties):
        lines = [f"Property,Camera,{name},{value}\n" for name, value in properties.items()]
        pathlib.Path("rig.cfg").write_text(CONFIGURATION + "".join(lines))
        return start(program, "process", "mm:rig.cfg", *QUICK, *options)

    return start_with


def drivers_of(run):
    tasks = pathlib.Path(f"/proc/{run.pid}/task")
    children = [child for task in tasks.iterdir() for child in (task / "children").read_text().split()]
    return [int(child) for child in children if "python" in pathlib.Path(f"/proc/{child}/comm").read_text()]


def has_ended(pid):
    try:
        return ") Z " in pathlib.Path(f"/proc/{pid}/stat").read_text()
    except (FileNotFoundError, ProcessLookupError):
        return True


def test_each_pixel_type_arrives_as_the_core_gives_it(process):
    run = process("--listen", "rig", "--format", "mono12", Mode="Color Test Pattern")
    core = pymmcore.CMMCore()
    core.enableStderrLog(False)
    core.setDeviceAdapterSearchPaths([adapters.device_adapter_path()])
    core.loadSystemConfiguration("rig.cfg")
    with ringscope.connect("rig") as scope:
        assert scope.camera_properties()["BitDepth"] == "12"
        for pixel_type, kind in (("8bit", "u1"), ("16bit", "u2"), ("32bit", "f4"), ("32bitRGB", "u1")):
            scope.set_camera_property("PixelType", pixel_type)
            core.setProperty("Camera", "PixelType", pixel_type)
            core.snapImage()
            expected = core.getImage().view(kind)
            if pixel_type == "32bitRGB":
                expected = expected.reshape(48, 64, 4)[..., [2, 1, 0]]
            frames = scope.frames(timeout_s=PATIENCE_S)
            got = next(
                one.pixels for one in frames if (one.pixels.dtype, one.pixels.ndim) == (kind, expected.ndim)
            )
            assert expected.any() and got.tobytes() == expected.tobytes()
        with pytest.raises(ringscope.Error, match="cannot read the pixels"):
            scope.set_camera_property("PixelType", "64bitRGB")
        assert next(scope.frames(timeout_s=PATIENCE_S)).pixels.shape == (48, 64, 3)
    run.terminate()
    assert finish(run)[0] == 0


def test_properties_are_set_and_the_camera_comes_back_with_them_after_a_crash(process):
    run = process("--listen", "rig", "--exposure", "20")
    with ringscope.connect("rig") as scope:
        properties = scope.camera_properties()
        assert (properties["exposure"], properties["CameraName"]) == (20, "DemoCamera-MultiMode")
        assert 0 < properties["resulting frame rate"] < 60
        scope.set(exposure=5, gain=2)
        scope.set_camera_property("Binning", 2)
        for name, value in (("Binning", 3), ("CameraName", "x"), ("Nonsense", 1)):
            with pytest.raises(ringscope.Error, match=name):
                scope.set_camera_property(name, value)
        frames = scope.frames(timeout_s=PATIENCE_S)
        next(frame for frame in frames if frame.pixels.shape == (24, 32))
        scope.record("run.tif")
        [crashed] = drivers_of(run)
        with pytest.raises(ringscope.Error, match="has crashed"):
            scope.set_camera_property("SimulateCrash", "Dereference Null Pointer")
        eventually(lambda: "outage" in pathlib.Path("run.frames.csv").read_text())
        properties = scope.camera_properties()
        assert [properties[name] for name in ("exposure", "gain", "Binning")] == [5, 2, "2"]
        recorded = scope.stop_recording()
        [driver] = drivers_of(run)
        assert driver != crashed
    run.terminate()
    status, _, messages = finish(run)
    assert status == 0 and "Micro-Manager's process has crashed (Segmentation fault)" in messages
    assert tifffile.imread("run.tif").shape == (recorded.frames, 24, 32)
    assert recorded.lost_by_source > 0 and not json_in("run.json").get("continued_in")
    eventually(lambda: has_ended(driver))


def test_an_overflow_is_counted_as_a_loss_and_the_driver_ends_with_ringscope(process):
    # The buffer of one megabyte holds four of these frames.
    sizes = {"OnCameraCCDXSize": 512, "OnCameraCCDYSize": 512}
    run = process("--listen", "rig", "--exposure", "10", "--crop", "0,0,32,24", FastImage=1, **sizes)
    with ringscope.connect("rig") as scope:
        scope.record("run.tif")
        run.send_signal(signal.SIGSTOP)
        time.sleep(1)
        run.send_signal(signal.SIGCONT)
        eventually(lambda: "source" in pathlib.Path("run.frames.csv").read_text().partition("\n")[2])
        recorded = scope.stop_recording()
    numbers = column("run.frames.csv", "camera_frame")
    assert recorded.lost_by_source == numbers[-1] - numbers[0] + 1 - recorded.frames > 0
    # The camera's clock tells the same story: each lost frame took at least about an exposure.
    lost = np.array(column("run.frames.csv", "lost_source")[1:])
    gaps = np.diff(column("run.frames.csv", "source_time_s", float))
    assert gaps[lost.argmax()] > 0.009 * lost.max()

    [driver] = drivers_of(run)
    run.kill()
    eventually(lambda: has_ended(driver))


def test_a_core_that_counts_from_zero_after_an_overflow_has_lost_a_full_buffer():
    from ringscope._micro_manager import FrameCount

    count = FrameCount()
    stamps = [count.enter(number, 1.0, capacity=8) for number in (0, 1, 5, 0, 1)]
    assert [number for number, _ in stamps] == [0, 1, 5, 14, 15]
    assert all(earlier[1] < later[1] for earlier, later in zip(stamps, stamps[1:]))
    count.note_start()
    assert count.enter(0, 0.0, capacity=8)[0] == 16


def test_size_takes_the_middle_of_the_sensor(process):
    status, _, messages = finish(process("--size", "32x24", "--frames", "3", "--record", "run.tif"))
    assert status == 0, messages
    assert tifffile.imread("run.tif").shape == (3, 24, 32)
    assert column("run.frames.csv", "lost_source") == [0, 0, 0]


def test_what_is_missing_or_wrong_is_named(process, start, program, monkeypatch, tmp_path):
    def failure_of(run):
        status, _, messages = finish(run)
        assert status == 1 and messages.count("\n") == 1
        return messages

    assert "absent.cfg" in failure_of(start(program, "process", "mm:absent.cfg"))
    assert "Nonsense" in failure_of(process(Nonsense=1))
    assert "does not offer int16" in failure_of(process("--format", "int16"))
    assert "never replaced" in failure_of(process("--stats", "rig.cfg", "--overwrite"))

    monkeypatch.setenv("RINGSCOPE_PYTHON", str(tmp_path / "absent"))
    assert "apt install python3-venv" in failure_of(process())
    # Without the variable, Ringscope finds the environment that its advice creates.
    monkeypatch.delenv("RINGSCOPE_PYTHON")
    own = os.path.join(os.environ["XDG_DATA_HOME"], "ringscope/python")
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", own], check=True)
    assert f"Install it with: {own}/bin/python -m pip install pymmcore" in failure_of(process())
