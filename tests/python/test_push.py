import os
import signal
import stat

import numpy as np
import pytest
import ringscope
import tifffile
from bridge_support import QUICK, column, eventually, finish, json_in, numbered, python_running, socket_path
from ringscope import _wire


@pytest.fixture
def process(start, program):
    return lambda *options: start(program, "process", "push:rig", *QUICK, *options)


def test_every_format_is_recorded_bit_for_bit(process, tmp_path):
    """Each change of format or size also starts a new file."""
    random = np.random.default_rng(1)
    kinds = [
        ("u1", (5, 7)),
        ("u2", (5, 7)),
        ("u2", (33, 9)),
        ("i2", (5, 7)),
        ("f4", (5, 7)),
        ("u1", (5, 7, 3)),
    ]
    # Random bytes give floats of every kind, NaNs with payloads among them.
    stacks = [
        np.frombuffer(random.bytes(20 * int(np.prod(shape)) * int(kind[1])), kind).reshape(20, *shape)
        for kind, shape in kinds
    ]
    run = process("--record", "run.tif")
    with ringscope.push("rig") as camera:
        for stack in stacks:
            for frame in stack:
                camera.send(frame)
    status, output, messages = finish(run)
    assert status == 0, messages
    assert "Processed 120 frames" in output

    path = tmp_path / "run.tif"
    for stack in stacks:
        with tifffile.TiffFile(path) as file:
            recorded = np.stack([page.asarray() for page in file.pages])
        assert (recorded.dtype, recorded.shape) == (stack.dtype, stack.shape)
        assert recorded.tobytes() == stack.tobytes()
        path = tmp_path / (json_in(path.with_suffix(".json")).get("continued_in") or "none")


def test_large_frames_of_an_odd_size_are_recorded_bit_for_bit(process):
    """From 4 MB on, frames are copied in another way."""
    stack = np.random.default_rng(2).integers(0, 65536, (3, 1449, 1451), np.uint16)
    run = process("--record", "run.tif", "--crop", "0,0,32,24")
    with ringscope.push("rig") as camera:
        for frame in stack:
            camera.send(frame)
    assert finish(run)[0] == 0
    assert np.array_equal(tifffile.imread("run.tif", key=range(3)), stack)


@pytest.mark.parametrize("options, bits", [((), 12), (("--format", "mono10"), 10)])
def test_the_sensor_is_described_and_any_layout_is_sent(process, program, start, options, bits):
    frame = numbered(0)
    layouts = [np.asfortranarray(frame), frame.astype(">u2"), np.repeat(frame, 2, axis=1)[:, ::2]]
    run = process("--record", "run.tif", *options)
    with ringscope.push("rig", bits=12, fps=25, pixel_size_um=0.5) as camera:
        for layout in layouts:
            camera.send(layout)
    assert finish(run)[0] == 0
    assert np.array_equal(tifffile.imread("run.tif"), [frame] * 3)
    info = finish(start(program, "info", "run.tif", "--json"))[1]
    for fact in (f'"significant_bits": {bits}', '"fps": 25.0', '"pixel_size_um": 0.5'):
        assert fact in info


def test_gaps_in_numbers_are_losses_at_the_source_and_times_are_kept(process):
    # A count that goes back has started again. It has not wrapped, as a GigE camera's would have.
    numbers = [60000, 60001, 60005, None, 60008, 3, 4]
    times = [100.0, 100.5, 102.5, 102.5, 104.0, 110.0, 110.25]
    run = process("--record", "run.tif")
    with ringscope.push("rig") as camera:
        for number, time_s in zip(numbers, times):
            camera.send(numbered(0), time_s, number)
    status, output, _ = finish(run)
    assert status == 0
    assert "Dropped: 4 by the source, 0 by processing, 0 by the recorder." in output
    assert column("run.frames.csv", "lost_source") == [0, 0, 3, 0, 1, 0, 0]
    assert column("run.frames.csv", "source_time_s", float) == [time_s - 100 for time_s in times]
    assert column("run.frames.csv", "camera_frame", str) == [str(number or "") for number in numbers]


def test_process_loses_no_frame_of_a_fast_sender(process):
    run = process("--record", "run.tif", "--stats", "stats.csv", "--out", "out.tif")
    frame = numbered(0)
    with ringscope.push("rig") as camera:
        for _ in range(1500):
            camera.send(frame)
            frame += 1
    status, output, messages = finish(run)
    assert status == 0, messages
    assert column("stats.csv", "min", float) == list(range(1500))
    for path in ("run.tif", "out.tif"):
        assert tifffile.imread(path)[:, 0, 0].tolist() == list(range(1500))


def test_a_bad_array_is_refused_and_the_camera_goes_on(process):
    run = process()
    with ringscope.push("rig") as camera:
        for array in (np.zeros((4, 4)), np.zeros(4, "u1"), np.zeros((0, 4), "u1"), np.zeros((4, 4, 3), "u2")):
            with pytest.raises(ringscope.Error, match="shape"):
                camera.send(array)
        with pytest.raises(ringscope.Error, match="time_s"):
            camera.send(numbered(0), time_s=float("nan"))
        with pytest.raises(ringscope.Error, match="number"):
            camera.send(numbered(0), number=-1)
        camera.send(numbered(0))
    with pytest.raises(ringscope.Error, match="closed"):
        camera.send(numbered(0))
    assert "Processed 1 frame " in finish(run)[1]


DOOMED_SENDER = """
import os, numpy, ringscope
camera = ringscope.push("rig")
for value in range(30):
    camera.send(numpy.full((24, 32), value, "u2"))
os.kill(os.getpid(), 9)
"""


def test_a_killed_sender_leaves_a_whole_recording_and_the_next_one_goes_on(process, start):
    run = process("--record", "run.tif")
    assert finish(start(*python_running(DOOMED_SENDER)))[0] == -signal.SIGKILL
    with ringscope.push("rig") as camera:
        camera.send(numbered(30))
    status, _, messages = finish(run)
    assert status == 0
    assert "The sender ended without closing" in messages
    assert tifffile.imread("run.tif")[:, 0, 0].tolist() == list(range(31))
    assert column("run.frames.csv", "lost_why", str) == [""] * 30 + ["outage"]
    times = column("run.frames.csv", "source_time_s", float)
    assert times == sorted(times)


def test_process_fails_if_no_sender_follows_a_killed_one(process, start):
    run = process("--record", "run.tif")
    start(*python_running(DOOMED_SENDER))
    status, _, messages = finish(run)
    assert status == 1
    assert "The sender was lost after 30 frames" in messages
    assert len(tifffile.imread("run.tif")) == 30


def test_a_sender_that_sends_nothing_is_a_failure(process):
    run = process("--record", "run.tif")
    ringscope.push("rig").close()
    status, _, messages = finish(run)
    assert status == 1 and "without sending a frame" in messages
    assert not os.path.exists("run.tif")


def test_killing_ringscope_raises_in_a_sender_that_waits_and_its_socket_is_reused(process, start):
    run = process()
    camera = ringscope.push("rig")
    camera.send(numbered(0))
    run.send_signal(signal.SIGSTOP)
    start("sh", "-c", f"sleep 0.3; kill -KILL {run.pid}")
    with pytest.raises(ringscope.Error, match="has quit"):
        while True:
            camera.send(numbered(0))
    with pytest.raises(ringscope.Error, match="did not take the last"):
        camera.close()

    assert os.listdir(_wire.socket_folder()) == ["rig.push"]
    run = process()
    with ringscope.push("rig") as camera:
        camera.send(numbered(0))
    assert finish(run)[0] == 0
    assert os.listdir(_wire.socket_folder()) == []


def test_a_name_has_one_ringscope_and_one_sender(process):
    run = process()
    with ringscope.push("rig") as camera:
        camera.send(numbered(0))
        status, _, messages = finish(process())
        assert status == 1 and "push:rig is in use" in messages
        with pytest.raises(ringscope.Error, match="has a sender already"):
            ringscope.push("rig")
        camera.send(numbered(1))
    assert "Processed 2 frames" in finish(run)[1]


@pytest.mark.parametrize("name", ["../rig", "a/b", ".rig", "x" * 65])
def test_a_name_is_no_path(start, program, name):
    for arguments in ([f"push:{name}"], ["demo", "--listen", name]):
        status, _, messages = finish(start(program, "process", *arguments))
        assert status == 2 and "cannot name a connection" in messages
    with pytest.raises(ringscope.Error, match="cannot name a connection"):
        ringscope.push(name)


def test_the_folder_is_private_and_an_open_one_is_refused(process):
    run = process()
    folder = os.path.dirname(socket_path("rig.push"))
    assert stat.S_IMODE(os.stat(folder).st_mode) == 0o700
    os.chmod(folder, 0o755)
    with pytest.raises(ringscope.Error, match="Other users can enter"):
        ringscope.push("rig")
    assert "other users can enter" in finish(process())[2]
    run.terminate()
    assert finish(run)[0] == 1


def test_a_folder_with_a_long_path_works(process, tmp_path, monkeypatch):
    (folder := tmp_path / ("long" * 30)).mkdir()
    monkeypatch.setenv("XDG_RUNTIME_DIR", str(folder))
    run = process("--frames", "2")
    with ringscope.push("rig") as camera:
        camera.send(numbered(0))
        camera.send(numbered(1))
    assert finish(run)[0] == 0


def test_nothing_listens_unless_asked(start, program):
    run = start(program, "process", "demo", "--size", "32x24", *QUICK, "--stats", "stats.csv")
    eventually(lambda: os.path.exists("stats.csv"))
    assert not os.path.exists(_wire.socket_folder())
    with pytest.raises(ringscope.Error, match="No Ringscope runs with push:rig"):
        ringscope.push("rig", timeout_s=0)
    with pytest.raises(ringscope.Error, match="No Ringscope runs with --listen rig"):
        ringscope.connect("rig", timeout_s=0)
    assert run.poll() is None
