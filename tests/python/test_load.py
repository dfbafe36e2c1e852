"""ringscope.load, on recordings that the program makes and on those of released versions."""

import os
import pathlib
import shutil
import subprocess
import sys
import time

import numpy as np
import pytest
import tifffile
from recordings import RELEASED, edit_json, noise, process, record, save_rois, traces_in

import ringscope

pytestmark = pytest.mark.filterwarnings("error::UserWarning")


def pages_of(path):
    with tifffile.TiffFile(path) as file:
        return np.stack([page.asarray() for page in file.pages])


@pytest.fixture
def released():
    shutil.copytree(RELEASED / "0.1.0", ".", dirs_exist_ok=True)
    return pages_of("run.tif")


@pytest.mark.parametrize("name", ["mono8", "mono12", "int16", "rgb8", "float32"])
def test_every_pixel_format(name):
    process(f"demo --size 33x7 --format {name} --fps 0 --frames 3 --record run.tif")
    frames, expected = ringscope.load("run.tif").frames, pages_of("run.tif")
    assert (frames.shape, frames.dtype) == (expected.shape, expected.dtype)
    np.testing.assert_array_equal(np.asarray(frames), expected)


@pytest.mark.parametrize("folder", [path.parent for path in sorted(RELEASED.glob("*/run.tif"))],
                         ids=lambda folder: folder.name)
def test_released_versions_open_whole(folder):
    run = ringscope.load(folder / "run.tif")
    np.testing.assert_array_equal(run.frames[:], pages_of(folder / "run.tif"))
    assert len(run.table) == len(run.frames) == run.meta["frames"]["recorded"]
    np.testing.assert_array_equal(run.times, run.table["source_time_s"] - run.table["source_time_s"][0])
    assert [m.label for m in run.markers] == [m["label"] for m in run.meta["markers"]] != []
    assert [roi.name for roi in run.rois] == [roi["name"] for roi in run.meta["settings"]["rois"]] != []


def test_frames_index_like_an_array_and_are_read_only_then(released):
    frames = ringscope.load("run.tif").frames
    keys = [-1, np.int64(3), np.s_[5:30:7], np.s_[::-1], np.s_[9:9], [4, 2], np.arange(40) % 3 == 0]
    for key in [*keys, np.s_[2, 3, 4], np.s_[:, 3, 4], np.s_[1:3, :, ::2], np.s_[..., 1], ...]:
        np.testing.assert_array_equal(frames[key], released[key], strict=True)
    np.testing.assert_array_equal(list(frames), released)
    with pytest.raises(IndexError):
        frames[40]
    os.truncate("run.tif", 5000)
    np.testing.assert_array_equal(frames[0], released[0])
    with pytest.raises(ringscope.Error, match="lost frames"):
        frames[39]


def test_parts_are_one_array_and_a_missing_one_is_named(released):
    header, *rows = pathlib.Path("run.frames.csv").read_text().splitlines()
    for part in (1, 2):
        tiff = pathlib.Path("run.tif").read_bytes().replace(b"_part=0", b"_part=%d" % part)
        pathlib.Path(f"run_000{part}.tif").write_bytes(tiff)
        rows += [f"{n},{n},0,{n},nominal,0,,0,0,,{part},{n % 40}" for n in range(40 * part, 40 * part + 40)]
    pathlib.Path("run.frames.csv").write_text("\n".join([header, *rows, ""]))
    tifffile.imwrite("run_0003.tif", released)  # Someone else's.
    run = ringscope.load("run.tif")
    np.testing.assert_array_equal(run.frames[:], np.concatenate([released] * 3))
    np.testing.assert_array_equal(run.times, np.arange(120))
    with pytest.raises(ringscope.Error, match="later part"):
        ringscope.load("run_0001.tif")

    os.remove("run_0001.tif")
    with pytest.warns(UserWarning, match="40 recorded pages are missing, from part 1"):
        assert ringscope.load("run.tif").times[39:41].tolist() == [39, 80]


@pytest.mark.filterwarnings("ignore:.*lacks the last", "ignore:.*was not finished")
def test_a_killed_recording_has_the_frames_that_ringscope_finds(program, start):
    running = start(program, *"process demo --size 33x7 --fps 500 --record run.tif".split())
    table = pathlib.Path("run.frames.csv")
    while not table.exists() or table.read_text().count("\n") < 30:
        assert running.poll() is None
        time.sleep(0.01)
    running.kill()
    running.wait()
    with pytest.warns(UserWarning, match="was not finished"):
        run = ringscope.load("run.tif")
    process("run.tif --out again.tif")
    np.testing.assert_array_equal(run.frames[:], pages_of("again.tif"))


def test_a_cut_page_and_a_cut_row_are_left_out(released):
    os.truncate("run.tif", os.path.getsize("run.tif") - 1)
    lines = pathlib.Path("run.frames.csv").read_text().splitlines(keepends=True)
    pathlib.Path("run.frames.csv").write_text("".join(lines[:38]) + lines[38][:9])
    with pytest.warns(UserWarning, match="lacks the last 2 pages"):
        run = ringscope.load("run.tif")
    np.testing.assert_array_equal(run.frames[:], released[:39])
    np.testing.assert_array_equal(run.times[36:], [36, np.nan, np.nan])


def test_markers_count_the_recordings_frames_and_rois_are_the_last():
    record(noise(12, 4, 6), "--frame-interval 0.1 --every 0.4")
    roi = {"name": "drawn", "shape": "rectangle", "outlines": [[[1, 0], [3, 1]]]}
    changes = [
        {"frame": 2, "patch": [{"op": "add", "path": "/settings/rois/-", "value": roi}] * 2},
        {"frame": 3, "patch": [{"op": "replace", "path": "/settings/rois/1/name", "value": "renamed"}]},
        {"frame": 4, "patch": [{"op": "remove", "path": "/settings/rois/0"}]},
    ]
    markers = [{"frame": frame, "time_s": frame / 10, "label": "x"} for frame in (4, 5, 11)]
    edit_json("run.json", changes=changes, markers=markers)
    run = ringscope.load("run.tif")
    assert run.numbers.tolist() == [0, 4, 8]
    assert [(m.frame, m.time_s) for m in run.markers] == [(1, 0.4), (2, 0.5), (2, 1.1)]
    assert [(roi.name, np.argwhere(roi.mask()).tolist()) for roi in run.rois] == [
        ("renamed", [[0, 1], [0, 2]])
    ]


@pytest.mark.parametrize("options", ["", "--crop 3,2,41,37 --bin 2"])
def test_masks_are_those_of_the_programs_traces(options):
    random = np.random.default_rng(2)
    rois = {}
    for index in range(120):
        shape = ["rectangle", "oval", "polygon", "composite"][index % 4]
        points = random.uniform(-4, 30, (2 if shape == "composite" else 1, 2 if index % 4 < 2 else 6, 2))
        # Half of them have edges through the centres of pixels.
        points = np.round(points * 2) / 2 if index % 8 < 4 else points
        rois[f"r{index}"] = (shape, (np.sort(points, axis=1) if index % 4 < 2 else points).tolist())
    save_rois(rois)
    frames = record(noise(3, 40, 50), "--preset rois.json --traces t.csv " + options)
    masks = [roi.mask() for roi in ringscope.load("run.tif").rois]
    means = [frames[:, mask].mean(axis=1) if mask.any() else [np.nan] * 3 for mask in masks]
    np.testing.assert_allclose(np.transpose(means), traces_in("t.csv")[:, :120], rtol=1e-6)


@pytest.mark.parametrize(
    "layout", ["split:left-right", "split:top-bottom", "interleaved:3", "interleaved:2 --swap-channels 1"]
)
def test_channels_get_an_axis_in_the_order_of_the_programs_traces(layout):
    pages = record(noise(13, 6, 8), f"--frame-interval 0.1 --channels {layout} --traces t.csv")
    run = ringscope.load("run.tif")
    np.testing.assert_array_equal(run.pages[:12], pages[:12])
    np.testing.assert_allclose(run.frames[:].mean(axis=(2, 3)), traces_in("t.csv"), rtol=1e-6)
    np.testing.assert_array_equal(run.frames.channel(1)[:], run.frames[:, 1])
    np.testing.assert_allclose(run.times, np.genfromtxt("t.csv", delimiter=",", names=True)["time_s"])


def test_what_cannot_be_read_is_an_error(released):
    tifffile.imwrite("other.tif", released)
    for name, words in [
        ("missing.tif", "No such file"),
        ("other.tif", "not a recording"),
        (".", "directory"),
    ]:
        with pytest.raises(ringscope.Error, match=words):
            ringscope.load(name)
    edit_json("run.json", format_version=99)
    with pytest.raises(ringscope.Error, match="format version is 99"):
        ringscope.load("run.tif")
    pathlib.Path("run.json").write_text("{")
    with pytest.raises(ringscope.Error, match="run.json: it is damaged"):
        ringscope.load("run.tif")
    os.remove("run.json")
    os.remove("run.frames.csv")
    with pytest.warns(UserWarning, match="run.json is missing|have no time"):
        np.testing.assert_array_equal(ringscope.load("run.tif").frames[:], released)


def test_loading_needs_only_numpy(released):
    script = (
        "import sys; sys.modules.update(dict.fromkeys(['pynwb', 'hdmf', 'h5py', 'tifffile', 'pandas'])); "
        "import ringscope; ringscope.load('run.tif').to_nwb('run.nwb')"
    )
    said = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True).stderr
    assert "Error: Writing NWB needs pynwb: pip install" in said
