"""Run.to_nwb, read back with pynwb and Ringscope, and checked by nwbinspector."""

import datetime
import math
import pathlib
import shutil

import numpy as np
import pynwb
import pytest
from nwbinspector import Importance, inspect_nwbfile
from recordings import RELEASED, noise, process, record, save_rois, traces_in

import ringscope

pytestmark = pytest.mark.filterwarnings("ignore:Written as unknown")
THEN = datetime.datetime(2024, 5, 6, 7, 8, tzinfo=datetime.timezone.utc)
MOUSE = {"subject_id": "m1", "species": "Mus musculus", "sex": "F", "age": "P90D"}


@pytest.fixture
def checked():
    """checked(path) opens a file that is valid, and in which nwbinspector finds nothing critical."""
    files = []

    def open_checked(path):
        assert list(inspect_nwbfile(path, importance_threshold=Importance.CRITICAL)) == []
        files.append(pynwb.NWBHDF5IO(path))
        return files[-1].read()

    yield open_checked
    for file in files:
        file.close()


def test_everything_is_there_and_ringscope_reads_it_back(checked):
    save_rois({"=a": ("oval", [[[1, 1], [6, 5]]]), "b": ("polygon", [[[6, 0], [11, 1], [8, 7]]])})
    frames = noise(30, 8, 12)
    frames[[10, 20]] += 10_000
    options = "--frame-interval 0.25 --pixel-size 0.5 --preset rois.json --op dff --reference first:5"
    record(frames, options + " --trigger b>2 --traces t.csv")
    run = ringscope.load("run.tif")
    plane = {"indicator": "GCaMP6f", "location": "VISp", "excitation_lambda": 920, "emission_lambda": 510}
    run.to_nwb(
        "run.nwb", subject=MOUSE, imaging_plane=plane, photons=2, traces="t.csv", session_start_time=THEN
    )

    nwb = checked("run.nwb")
    series = nwb.acquisition["Frames"]
    np.testing.assert_array_equal(series.data[:], frames, strict=True)
    assert (series.rate, series.starting_time, nwb.session_start_time) == (4, 0, THEN)
    assert (series.imaging_plane.indicator, nwb.subject.species) == ("GCaMP6f", "Mus musculus")
    np.testing.assert_allclose(series.imaging_plane.grid_spacing[:], [5e-7, 5e-7])
    ophys = nwb.processing["ophys"]
    rois = ophys["ImageSegmentation"]["PlaneSegmentation"]
    assert list(rois["roi_name"][:]) == ["=a", "b"]
    np.testing.assert_array_equal(rois["image_mask"][:], [roi.mask() for roi in run.rois])
    np.testing.assert_array_equal(ophys["DfOverF"]["Traces"].data[:], traces_in("t.csv")[:, :2])
    np.testing.assert_allclose(
        ophys["Fluorescence"]["RawMeans"].data[:], traces_in("t.csv")[:, 2:], rtol=1e-6
    )
    markers = nwb.events["markers"].to_dataframe()
    assert markers[["timestamp", "frame"]].values.tolist() == [[2.5, 10], [5, 20]]

    process("run.nwb --record again.tif")
    again = ringscope.load("again.tif")
    np.testing.assert_array_equal(again.frames[:], frames)
    assert (again.times[1], again.meta["source"]["pixel_size_um"]) == (0.25, 0.5)


def test_what_is_not_known_is_said_to_be_unknown(checked):
    run = ringscope.load(RELEASED / "0.1.0/run.tif")
    with pytest.warns(UserWarning, match="the subject's subject_id, sex, age"):
        run.to_nwb("run.nwb")
    nwb = checked("run.nwb")
    plane = nwb.imaging_planes["ImagingPlane"]
    assert (plane.indicator, plane.location, nwb.subject.subject_id) == ("unknown",) * 3
    assert math.isnan(plane.excitation_lambda) and nwb.subject.species is None
    assert type(nwb.acquisition["Frames"]) is pynwb.image.ImageSeries
    assert nwb.session_start_time.timestamp() == pytest.approx(run.table["host_time_s"][0], abs=1e-5)


def test_channels_are_series_with_their_own_times(checked):
    frames = record(noise(24, 5, 6), "--frame-interval 0.1 --channels interleaved:2")
    save_rois({"later": ("rectangle", [[[0, 0], [2, 2]]])})
    process("run.tif --as-recorded --preset rois.json --traces t.csv")
    run = ringscope.load("run.tif")
    run.to_nwb("run.nwb", traces="t.csv", session_start_time=THEN)
    nwb = checked("run.nwb")
    for channel in (0, 1):
        series = nwb.acquisition[f"FramesChannel{channel}"]
        np.testing.assert_array_equal(series.data[:], frames[channel::2])
        np.testing.assert_allclose(series.get_timestamps(), run.table["source_time_s"][channel::2])
        traces = nwb.processing["ophys"]["Fluorescence"][f"TracesChannel{channel}"]
        np.testing.assert_allclose(traces.data[:, 0], frames[channel::2, :2, :2].mean(axis=(1, 2)))


def test_rgb_and_a_file_without_times(checked):
    frames = record(noise(9, 5, 6, 3).astype(np.uint8), "")
    run = ringscope.load("run.tif")
    with pytest.raises(ringscope.Error, match="Give rate="):
        run.to_nwb("run.nwb")
    with pytest.raises(ringscope.Error, match="Give session_start_time="):
        run.to_nwb("run.nwb", rate=20)
    run.to_nwb("run.nwb", rate=20, session_start_time=THEN)
    series = checked("run.nwb").acquisition["Frames"]
    np.testing.assert_array_equal(series.data[:], frames)
    assert series.rate == pytest.approx(20)


def test_no_file_is_replaced_unasked_or_left_half_written():
    shutil.copytree(RELEASED / "0.1.0", "in")
    run = ringscope.load("in/run.tif")
    pathlib.Path("run.nwb").write_text("precious")
    with pytest.raises(ringscope.Error, match="overwrite=True"):
        run.to_nwb("run.nwb")
    with pytest.raises(ringscope.Error, match="must end in .nwb"):
        run.to_nwb("in/run.tif", overwrite=True)
    record(noise(3, 4, 5), "--traces t.csv")
    with pytest.raises(ringscope.Error, match="are of film.npy"):
        run.to_nwb("run.nwb", traces="t.csv", overwrite=True)
    process("demo --size 24x16 --fps 0 --frames 3 --frame-interval 0.5 --traces other.csv")
    with pytest.raises(ringscope.Error, match="of another run"):
        run.to_nwb("run.nwb", traces="other.csv", overwrite=True)
    pathlib.Path("in/run.tif").write_bytes(pathlib.Path("in/run.tif").read_bytes()[:20_000])
    with pytest.raises(Exception, match="lost frames"):
        run.to_nwb("run.nwb", overwrite=True)
    assert pathlib.Path("run.nwb").read_text() == "precious"
    assert not list(pathlib.Path().glob(".ringscope-*"))


def test_the_example(run_example, checked):
    printed = run_example("load_recording.py", RELEASED / "0.1.0/run.tif", "run.nwb")
    assert (
        printed.startswith("40 frames of (16, 24) uint16 over 39.00 s") and "Marker at frame 12: 1" in printed
    )
    assert checked("run.nwb").events["markers"]["annotation"][0] == "1"
