"""Traces, events and the summary from `ringscope process`, against numpy and scipy."""

import csv
import json
import os
import pathlib
import subprocess
import sys

import numpy as np
import pytest
import tifffile
from scipy import ndimage, signal

SHARED = pathlib.Path(os.environ.get("RINGSCOPE_SHARED", "/nonexistent"))
FRAMES, HEIGHT, WIDTH, INTERVAL_S = 90, 37, 45, 0.1
# Left, top, right, bottom. Two cells touch each other's rings, one lies in a corner, and "empty" has no cell.
BOXES = {"a": (8, 8, 14, 15), "b": (17, 10, 22, 14), "corner": (38, 30, 45, 37), "empty": (2, 28, 12, 35)}


def devices():
    if "RINGSCOPE_PROGRAM" not in os.environ:
        return [0]
    listed = subprocess.run([os.environ["RINGSCOPE_PROGRAM"], "devices", "--json"], capture_output=True, check=True)
    return range(len(json.loads(listed.stdout)["devices"]))


@pytest.fixture(params=devices())
def device(request):
    return request.param


@pytest.fixture
def process(program):
    def run(*words, status=0):
        command = [program, "process", *" ".join(map(str, words)).split(), "--overwrite"]
        if "--device" not in command:
            command += ["--device", "0"]
        done = subprocess.run([*command, "--upload", "copy", "--output", "copy"], capture_output=True, text=True,
                              timeout=300)
        assert done.returncode == status, done.stderr
        return done

    return run


def save_rois(boxes, name="rois.json"):
    rois = [{"name": key, "shape": "rectangle", "outlines": [[box[:2], box[2:]]]} for key, box in boxes.items()]
    pathlib.Path(name).write_text(json.dumps({"format_version": 1, "options": {}, "rois": rois}))


def mask(name):
    left, top, right, bottom = BOXES[name]
    inside = np.zeros((HEIGHT, WIDTH), bool)
    inside[top:bottom, left:right] = True
    return inside


def ring(name):
    away = ndimage.distance_transform_edt(~mask(name))
    diameter = 2 * np.sqrt(mask(name).sum() / np.pi)
    return (away > 2) & (away <= 2 + diameter) & ~np.any([mask(other) for other in BOXES], axis=0)


def save_movie(frames, name="movie.tif"):
    tifffile.imwrite(name, frames, imagej=True, metadata={"axes": "TYX", "finterval": INTERVAL_S})


@pytest.fixture
def movie():
    """Bleaching cells that fire, under a flickering glow. It is saved as movie.tif, with rois.json."""
    random = np.random.default_rng(5)
    glow = 200 + 20 * np.sin(np.arange(FRAMES) / 3)
    frames = glow[:, None, None] + random.normal(0, 12, (FRAMES, HEIGHT, WIDTH))
    for name in ("a", "b", "corner"):
        firing = signal.lfilter([1], [1, -0.75], random.random(FRAMES) < 0.07)
        frames[:, mask(name)] += (400 * (1 + firing) * np.linspace(1, 0.6, FRAMES))[:, None]
    frames = frames.round().astype(np.uint16)
    save_movie(frames)
    save_rois(BOXES)
    return frames.astype(float)


def table(name):
    with open(name, newline="", encoding="utf-8") as file:
        header, *rows = csv.reader(file)
    return {key: [row[i] for row in rows] if key == "roi" else np.array([float(row[i] or "nan") for row in rows])
            for i, key in enumerate(header)}


def assert_same(found, expected, tolerance=1e-9):
    np.testing.assert_allclose(found, expected, rtol=tolerance, atol=tolerance)


def percentile_baseline(values, percent, before, after):
    return np.array([np.nanpercentile(values[max(0, i - before):i + after + 1], percent) for i in range(len(values))])


def events_of(values, times, threshold=None):
    """The columns of the events table, and the noise."""
    kept = np.flatnonzero(~np.isnan(values))
    values, times = values[kept], times[kept]
    smooth = ndimage.gaussian_filter1d(values, 1.5, mode="nearest")
    noise = np.median(np.abs(np.diff(values))) / 0.954
    if threshold is None:
        threshold = max(3 * noise, np.ptp(smooth) / 10)
    peaks, facts = signal.find_peaks(smooth, height=np.percentile(smooth, 25) + threshold, prominence=threshold,
                                     width=0)
    begin, end = (np.interp(facts[side], np.arange(len(times)), times) for side in ("left_ips", "right_ips"))
    return {"time_s": times[peaks], "amplitude": values[peaks], "prominence": facts["prominences"],
            "half_width_s": end - begin, "rise_s": times[peaks] - begin, "decay_s": end - times[peaks]}, noise


def assert_events_match(names, threshold=None):
    """Holds events.csv and summary.csv against what scipy makes of traces.csv. Returns the number of events."""
    traces, events, summary = table("traces.csv"), table("events.csv"), table("summary.csv")
    assert summary["roi"] == list(names)
    for row, name in enumerate(names):
        expected, noise = events_of(traces[name], traces["time_s"], threshold)
        own = np.array([roi == name for roi in events["roi"]], bool)
        for column, values in expected.items():
            assert_same(events[column][own], values)
        times = expected["time_s"]
        assert_same(events["frame"][own], traces["frame"][np.isin(traces["time_s"], times)])
        assert_same([summary[key][row] for key in ("mean", "noise", "events", "rate_per_min", "mean_amplitude")],
                    [np.nanmean(traces[name]), noise, len(times),
                     60 * (len(times) - 1) / np.ptp(times) if len(times) > 1 else np.nan,
                     expected["amplitude"].mean() if len(times) else np.nan])
    return len(events["roi"])


ALL_TABLES = "--traces traces.csv --events events.csv --summary summary.csv"


@pytest.mark.parametrize("operation", ["none", "subtract", "dff"])
def test_neuropil_leaves_the_frame_and_the_reference_alike(process, movie, device, operation):
    reference = "" if operation == "none" else "--reference first:10"
    process("movie.tif --preset rois.json --neuropil 0.7 --traces traces.csv --op", operation, reference,
            "--device", device)
    traces = table("traces.csv")
    endings = ["", ".neuropil"] if operation == "none" else ["", ".raw", ".neuropil"]
    assert list(traces) == ["frame", "time_s"] + [name + ending for ending in endings for name in BOXES]
    for name in BOXES:
        own, around = movie[:, mask(name)].mean(1), movie[:, ring(name)].mean(1)
        corrected = own - 0.7 * around
        rest = corrected[:10].mean()
        assert_same(traces[name + ".neuropil"], around)
        if operation == "none":
            assert_same(traces[name], corrected)
            continue
        assert_same(traces[name + ".raw"], own)
        assert_same(traces[name][9:], ((corrected - rest) / (rest if operation == "dff" else 1))[9:], 1e-4)
        assert np.isnan(traces[name][:9]).all() == (operation == "dff")


@pytest.mark.parametrize(("baseline", "before", "after"),
                         [("percentile:12.5:25", 24, 0), ("centred:20:25", 12, 12), ("centred:0:8", 4, 4)])
def test_percentile_baselines_equal_numpy_and_skip_empty_frames(process, movie, device, baseline, before, after):
    movie[[20, 21, 60]] = np.nan
    save_movie(movie.astype(np.float32))
    process("movie.tif --preset rois.json --op dff --neuropil 0.5 --baseline", baseline, ALL_TABLES, "--device", device)
    traces = table("traces.csv")
    assert_same(traces["frame"], range(FRAMES))
    for name in BOXES:
        corrected = movie[:, mask(name)].mean(1) - 0.5 * movie[:, ring(name)].mean(1)
        rest = percentile_baseline(corrected, float(baseline.split(":")[1]), before, after)
        assert_same(traces[name], (corrected - rest) / rest)
    assert assert_events_match(BOXES) >= 6


def test_a_threshold_and_the_geometry_of_the_summary(process, movie):
    process("movie.tif --preset rois.json --op dff --pixel-size 0.5 --event-threshold 0.02", ALL_TABLES)
    many = assert_events_match(BOXES, 0.02)
    summary = table("summary.csv")
    assert_same([summary[key][0] for key in ("area_px", "area_um2", "x", "y")], [42, 10.5, 11, 11.5])
    process("movie.tif --preset rois.json --op dff --event-threshold 0.4", ALL_TABLES)
    assert 0 < assert_events_match(BOXES, 0.4) < many


def test_the_background_comes_after_binning_and_is_taken_from_the_reference_too(process, movie, device):
    save_rois({"a": (4, 4, 7, 7), "empty": (1, 14, 6, 17)})
    process("movie.tif --preset rois.json --bin 2 --background empty --filter median:3 --op dff",
            "--reference frames:0-4 --traces traces.csv --device", device)
    binned = movie[:, :36, :44].reshape(FRAMES, 18, 2, 22, 2).mean((2, 4))
    cleared = binned - binned[:, 14:17, 1:6].mean((1, 2), keepdims=True)
    own = ndimage.median_filter(cleared, (1, 3, 3), mode="nearest")[:, 4:7, 4:7].mean((1, 2))
    traces = table("traces.csv")
    assert_same(traces["a.raw"], own, 1e-6)
    assert_same(traces["a"], own / own[:5].mean() - 1, 1e-5)
    assert np.isnan(traces["empty"]).all()


def test_each_merged_channel_has_its_own_background_neuropil_and_baseline(process, movie):
    channels = np.stack([movie, 2 * movie[::-1] + 50], 1)
    tifffile.imwrite("two.tif", channels.astype(np.uint16), imagej=True,
                     metadata={"axes": "TCYX", "finterval": INTERVAL_S})
    process("two.tif --channels 0,1 --preset rois.json --op dff --background empty --neuropil 0.5",
            "--baseline percentile:10:20", ALL_TABLES)
    traces = table("traces.csv")
    assert list(traces)[2:] == [f"{name}.{channel}{ending}" for ending in ("", ".raw", ".neuropil")
                                for name in BOXES for channel in (0, 1)]
    for channel in (0, 1):
        frames = channels[:, channel]
        own, around, background = (frames[:, where].mean(1) for where in (mask("b"), ring("b"), mask("empty")))
        corrected = (own - background) - 0.5 * (around - background)
        assert_same(traces[f"b.{channel}"], corrected / percentile_baseline(corrected, 10, 19, 0) - 1, 1e-5)
        assert np.isnan(traces[f"empty.{channel}"]).all()
    assert table("summary.csv")["roi"] == list(traces)[2:10]
    assert {"a.0", "a.1"} <= set(table("events.csv")["roi"])

    process("two.tif --channels 0,1", ALL_TABLES)
    assert_same(table("traces.csv")["whole.1"], channels[:, 1].mean((1, 2)))
    assert_same(table("summary.csv")["area_px"], [WIDTH * HEIGHT] * 2)


def test_flow_as_a_percentage(process, movie):
    process("movie.tif --preset rois.json --op flow --traces plain.csv")
    flow = table("plain.csv")["empty"]
    process("movie.tif --preset rois.json --op flow --baseline first:10 --traces traces.csv")
    assert_same(table("traces.csv")["empty"], [*[np.nan] * 9, *(100 * flow[9:] / flow[:10].mean())])
    process("movie.tif --preset rois.json --op flow --baseline centred:50:20 --traces traces.csv")
    assert_same(table("traces.csv")["empty"], 100 * flow / percentile_baseline(flow, 50, 10, 10))


def test_with_no_roi_the_whole_frame_is_one(process, movie):
    process("movie.tif --op diff --reference frames:0-0", ALL_TABLES)
    traces, summary = table("traces.csv"), table("summary.csv")
    assert list(traces) == ["frame", "time_s", "whole", "whole.raw"]
    assert_same(traces["whole"], np.abs(movie - movie[0]).mean((1, 2)))
    assert_same(traces["whole.raw"], movie.mean((1, 2)))
    assert_same([summary[key][0] for key in ("area_px", "x", "y")], [WIDTH * HEIGHT, WIDTH / 2, HEIGHT / 2])
    assert assert_events_match(["whole"]) > 0


def test_a_skipped_repeat_enters_no_history_and_is_still_recorded(process, movie):
    order = [0, 0, 1, 2, 2, 2, 3, 4, 5, 6, 0, 7, 7]
    save_movie(movie[order].astype(np.uint16), "stutters.tif")
    save_movie(movie[[0, 1, 2, 3, 4, 5, 6, 0, 7]].astype(np.uint16), "smooth.tif")
    options = "--preset rois.json --average 2 --op dff --reference first:3 --traces"
    process("smooth.tif", options, "smooth.csv")
    done = process("stutters.tif --skip-repeats --record run.tif", options, "traces.csv")
    traces = table("traces.csv")
    assert_same(traces["frame"], [0, 2, 3, 6, 7, 8, 9, 10, 11])
    assert_same(traces["a"], table("smooth.csv")["a"], 0)
    assert "Skipped as repeats: 4 frames" in done.stdout
    assert json.loads(pathlib.Path("traces.csv.meta.json").read_text())["repeats_skipped"] == 4
    assert len(tifffile.TiffFile("run.tif").pages) == len(order)
    process("run.tif --as-recorded --traces again.csv")
    assert pathlib.Path("again.csv").read_text() == pathlib.Path("traces.csv").read_text()


def test_a_live_run_and_its_replay_have_the_same_tables(process):
    save_rois({"a": (8, 8, 20, 20), "b": (30, 30, 40, 44), "empty": (0, 0, 4, 4)})
    process("demo:cells --size 64x64 --fps 100 --frames 60 --preset rois.json --op dff --neuropil 0.3",
            "--background empty --baseline percentile:20:15 --event-threshold 0.01 --record run.tif", ALL_TABLES)
    live = [pathlib.Path(name).read_text() for name in ALL_TABLES.split()[1::2]]
    assert not np.isnan(table("traces.csv")["a.neuropil"]).any()
    process("run.tif --as-recorded", ALL_TABLES)
    assert [pathlib.Path(name).read_text() for name in ALL_TABLES.split()[1::2]] == live


@pytest.mark.parametrize(("options", "status", "words"), [
    ("--baseline percentile:101:30", 2, "0 to 100"),
    ("--baseline percentile:10:0", 2, "frames"),
    ("--baseline percentile:10", 2, "percentile:P:N"),
    ("--baseline median:10:30", 2, "percentile:P:N"),
    ("--neuropil -0.1", 2, "--neuropil"),
    ("--event-threshold -1", 2, "0 or more"),
    ("--background nowhere", 2, "name of an ROI"),
    ("--background corner --crop 0,0,20,20", 1, "no pixel"),
    ("--op dff --baseline percentile:10:91", 0, "spans 91 frames and movie.tif has 90"),
    ("--op diff --baseline percentile:10:30", 0, "no effect"),
    ("--op diff --neuropil 0.7", 0, "not subtracted"),
    ("--op dff --neuropil 1.5", 0, '"empty" is no brighter'),
    ("--crop 0,0,15,16 --bin 8 --neuropil 0.7", 0, "No pixel"),
])
def test_bad_input_is_named(process, movie, options, status, words):
    assert words in process("movie.tif --preset rois.json --traces traces.csv", options, status=status).stderr


def test_what_cannot_be_measured_is_empty_and_said(process, movie):
    assert "is live" in process("demo --size 32x32 --frames 5 --op dff --baseline centred:10:5", status=1).stderr

    done = process("movie.tif --preset rois.json --op dff --reference first:91", ALL_TABLES)
    assert "never complete" in done.stderr
    assert table("events.csv")["roi"] == []
    assert np.isnan(table("summary.csv")["events"]).all()

    save_rois({"inner": (10, 10, 14, 14), "outer": (0, 0, 30, 30)})
    assert '"inner"' in process("movie.tif --preset rois.json --neuropil 0.7 --traces traces.csv").stderr
    assert np.isnan(table("traces.csv")["inner"]).all()


@pytest.mark.parametrize("options", ["--op diff --reference frames:0-0", "--preset beating --skip-repeats"])
def test_the_cardiomyocyte_beats_three_times(process, options):
    path = SHARED / "data/cardiomyocyte_mjpeg.avi"
    if not path.exists():
        pytest.skip("needs the public recordings in $RINGSCOPE_SHARED")
    os.symlink(path, "heart.avi")
    done = process("heart.avi", options, ALL_TABLES)
    assert assert_events_match(["whole"]) == 3
    assert table("summary.csv")["rate_per_min"][0] == pytest.approx(37.4, abs=0.05)
    assert ("Skipped as repeats: 20 frames" in done.stdout) == ("--skip-repeats" in options)


@pytest.mark.parametrize("seed", [1, 2])
def test_events_are_the_bursts_of_a_made_movie(process, seed):
    tool = SHARED / "tools/moving-movie"
    if not tool.exists():
        pytest.skip("needs moving-movie in $RINGSCOPE_SHARED")
    subprocess.run([sys.executable, tool, "made.tif", "--still", "--photons", "3", "--size", "192", "--seed", str(seed)], check=True)
    bursts = table("made.spikes.csv")
    process("made.tif --rois made.rois.zip --offset 100 --op dff --baseline percentile:10:300 --events events.csv")
    events = table("events.csv")
    found, right = [], []
    for name in set(bursts["roi"]) | set(events["roi"]):
        fired, peaks = (each["frame"][np.array(each["roi"]) == name] for each in (bursts, events))
        hits = np.abs(peaks[:, None] - fired - 6) <= 6
        alone = (np.abs(fired[:, None] - fired) <= 12).sum(1) == 1
        found += list(hits.any(0)[alone & (fired >= 40) & (fired < 270)])
        right += list(hits.any(1))
    assert len(found) > 20
    assert np.mean(found) >= 0.9
    assert np.mean(right) >= 0.9
