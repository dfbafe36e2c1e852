"""Merge, ratio, regress and align on the command line, against numpy."""

import csv
import json
import os
import pathlib
import subprocess

import numpy as np
import pytest
import tifffile

BOX = {"name": "box", "shape": "rectangle", "outlines": [[[4, 2], [12, 9]]]}
IN_BOX = np.s_[..., 2:9, 4:12]


@pytest.fixture
def process(program):
    """process("SOURCE OPTIONS") runs the command, and returns what it said on standard error."""

    def run(words, status=0):
        routes = ["--upload", "copy", "--output", "copy", "--crop-copy", "pack", "--overwrite"]
        done = subprocess.run([program, "process", *words.split(), *routes], capture_output=True, text=True)
        assert done.returncode == status, done.stderr
        return done.stderr

    return run


def shared(name):
    path = pathlib.Path(os.environ.get("RINGSCOPE_SHARED", "")) / "data" / name
    if not path.exists():
        pytest.skip(f"needs ../shared/data/{name}")
    return path


def save_sets(name, sets):
    tifffile.imwrite(name, sets, imagej=True, metadata={"axes": "TCYX"})
    return sets.astype(float)


def save_preset(**options):
    pathlib.Path("p.json").write_text(json.dumps({"format_version": 1, "options": options, "rois": [BOX]}))


def column(file, name):
    with open(file) as table:
        return np.array([float(row[name] or "nan") for row in csv.DictReader(table)])


def measured_shift(export):
    (shift,) = json.loads(pathlib.Path(export + ".meta.json").read_text())["applied"]["align"]
    return np.array([shift["dx"], shift["dy"]])


def moved(image, dx, dy):
    """Right and down, by Fourier interpolation, which shares nothing with the program's."""
    fy, fx = np.meshgrid(*map(np.fft.fftfreq, image.shape), indexing="ij")
    return np.fft.ifft2(np.fft.fft2(image) * np.exp(-2j * np.pi * (fx * dx + fy * dy))).real


def spots(rng, side=96):
    y, x = np.mgrid[:side, :side]
    return 200 + sum(900 * np.exp(-((x - a) ** 2 + (y - b) ** 2) / 8) for a, b in rng.uniform(0, side, (70, 2)))


def close(found, expected):
    np.testing.assert_allclose(found, expected, rtol=0, atol=1e-5 * max(1, np.nanmax(np.abs(expected))))


@pytest.fixture
def sets():
    return save_sets("in.tif", np.random.default_rng(1).integers(200, 900, (8, 2, 14, 18), dtype=np.uint16))


def test_a_merge_gives_a_hyperstack_numbered_tables_and_added_pictures(process, sets):
    save_preset(range=["200:711", "300:811"], lut=["yellow", "red"])
    process("in.tif --channels 1,0 --preset p.json --out o.tif --rendered r.tif --stats s.csv --histogram h.csv"
            " --traces t.csv --projection mean:m.tif --summary u.csv")
    sets = sets[:, ::-1]
    with tifffile.TiffFile("o.tif") as out:
        assert (out.series[0].axes, out.series[0].dtype) == ("TCYX", np.uint16)
        np.testing.assert_array_equal(out.asarray(), sets)
    a, b = (np.clip(np.floor((sets[:, c] - lo) / 2 + 0.5), 0, 255) for c, lo in enumerate([200, 300]))
    np.testing.assert_array_equal(tifffile.imread("r.tif"), np.stack([np.minimum(a + b, 255), a, 0 * a], -1))
    assert list(column("s.csv", "channel")) == list(column("h.csv", "channel")) == [0, 1] * 8
    close(column("s.csv", "mean"), sets.mean((2, 3)).ravel())
    close(column("t.csv", "box.1"), sets[:, 1][IN_BOX].mean((1, 2)))
    close(column("u.csv", "mean"), sets[IN_BOX].mean((0, 2, 3)))
    close(tifffile.imread("m.tif"), sets.mean(0))


def test_the_four_deliveries_give_one_ratio_with_a_dark_and_a_flat_for_each_channel(process, sets):
    rng = np.random.default_rng(2)
    darks, flats = rng.integers(0, 150, (2, 14, 18)), rng.integers(2000, 3000, (2, 14, 18))
    images = {"a": sets[:, 0], "b": sets[:, 1], "turns": sets.reshape(16, 14, 18), "d0": darks[0], "d1": darks[1],
              "f0": flats[0], "f1": flats[1], "halves": np.concatenate([sets[:, 0], sets[:, 1]], 2)}
    for name, image in images.items():
        tifffile.imwrite(name + ".tif", image.astype(np.uint16), photometric="minisblack")
    crop = np.s_[..., 1:13, 2:17]
    response = (flats - darks)[crop]
    a, b = np.moveaxis((sets - darks)[crop] * response.mean((1, 2), keepdims=True) / response, 1, 0)
    save_preset(dark=["d0.tif", "d1.tif"])
    for source in ["in.tif --channels 0,1", "a.tif --pair b.tif", "turns.tif --channels interleaved:2",
                   "halves.tif --channels split:left-right"]:
        process(f"{source} --preset p.json --flat f0.tif --flat f1.tif --crop 2,1,15,12 --combine ratio"
                " --ratio-floor 300 --out o.tif --traces t.csv")
        close(tifffile.imread("o.tif"), np.where(b > 300, a / b, np.nan))
        close(column("t.csv", "box"), a[IN_BOX].mean((1, 2)) / b[IN_BOX].mean((1, 2)))


@pytest.mark.parametrize("reference", ["frames:1-3", "ref.tif"])
def test_a_reference_is_the_mean_of_its_frames_ratios(process, sets, reference):
    save_sets("ref.tif", sets[1:4].astype(np.float32))
    save_preset(offset=[100, 50])
    process(f"in.tif --channels 0,1 --preset p.json --combine ratio --op dff --reference {reference} --out o.tif"
            " --traces t.csv")
    a, b = sets[:, 0] - 100, sets[:, 1] - 50
    close(tifffile.imread("o.tif"), (a / b) / (a / b)[1:4].mean(0) - 1)
    fa, fb = a[IN_BOX].mean((1, 2)), b[IN_BOX].mean((1, 2))
    close(column("t.csv", "box"), (fa / fb) / (fa[1:4].mean() / fb[1:4].mean()) - 1)


def test_the_fret_pair_gives_numpys_ratio(process):
    donor, acceptor = shared("fret_donor.tif"), shared("fret_acceptor.tif")
    process(f"{acceptor} --pair {donor} --combine ratio --out o.tif")
    a, b = (tifffile.imread(path).astype(float) for path in (acceptor, donor))
    close(tifffile.imread("o.tif"), a / np.where(b > 0, b, np.nan))


@pytest.mark.parametrize("reference", ["first:60", "frames:0-59"])
def test_a_regression_removes_the_blood_signal_and_keeps_the_calcium(process, reference):
    rng = np.random.default_rng(3)
    time = np.arange(160)[:, None, None]
    blood = 0.04 * (np.sin(time / 3) + 0.5 * np.sin(time / 7.3)) * rng.uniform(0.5, 1, (14, 18))
    calcium = 0.1 * (time >= 100) * np.exp(-np.abs(time - 100) / 15)
    light = np.stack([30000 * (1 + calcium + blood), 20000 * (1 + 0.7 * blood)], 1)
    sets = save_sets("in.tif", (rng.poisson(light) + 100).astype(np.uint16)) - 100
    save_preset()
    process(f"in.tif --channels 0,1 --preset p.json --offset 100 --combine regress --op dff --reference {reference}"
            " --out o.tif --traces t.csv --events e.csv")
    a, b = np.moveaxis(sets / sets[:60].mean(0) - 1, 1, 0)
    expected = (a - (a * b)[:60].sum(0) / (b * b)[:60].sum(0) * b)[60:]
    found = tifffile.imread("o.tif")[60:]
    close(found, expected)
    close(column("t.csv", "box")[60:], expected[IN_BOX].mean((1, 2)))

    def variance_of_blood_in(movie):
        """Of the part that follows the true signal, in frames after the fit. The rest is shot noise."""
        signal = blood[60:] - blood[60:].mean(0)
        return (((movie - calcium[60:]) * signal).mean(0) ** 2 / signal.var(0)).mean()

    assert variance_of_blood_in(found) < 0.1 * variance_of_blood_in(a[60:])
    assert abs(column("e.csv", "frame") - 102).min() <= 2


def test_a_typed_shift_moves_the_later_channel_right_and_down_before_it_is_binned(process, sets):
    process("in.tif --channels 0,1 --align 3,-1 --bin 2 --out o.tif")
    expected = sets.copy()
    expected[:, 1] = np.nan
    expected[:, 1, :-1, 3:] = sets[:, 1, 1:, :-3]
    close(tifffile.imread("o.tif"), expected.reshape(8, 2, 7, 2, 9, 2).mean((3, 5)))


def test_a_known_shift_is_measured_and_undone(process):
    scene = spots(np.random.default_rng(4))
    save_sets("in.tif", np.array([[scene, 0.5 * moved(scene, 3.4, -1.7)]], np.float32))
    process("in.tif --channels 0,1 --align auto --combine ratio --out o.tif")
    assert np.hypot(*(measured_shift("o.tif") - [-3.4, 1.7])) < 0.1
    assert np.median(abs(tifffile.imread("o.tif")[8:-8, 8:-8] - 2)) < 0.02


def test_the_shift_of_a_moved_channel_of_beads_is_measured(process):
    path = shared("beads_2ch_hyperstack_u16.tif")
    process(f"{path} --channels 0,1 --align auto --stats before.csv")
    beads = tifffile.imread(path).astype(np.float32)
    beads = beads.reshape(-1, 2, *beads.shape[-2:])
    beads[:, 1] = [moved(image, -2.3, 4.6) for image in beads[:, 1]]
    save_sets("in.tif", beads)
    process("in.tif --channels 0,1 --align auto --stats after.csv")
    assert np.hypot(*(measured_shift("after.csv") - measured_shift("before.csv") - [2.3, -4.6])) < 0.1


def test_channels_with_nothing_in_common_are_not_aligned_by_chance(process):
    save_sets("in.tif", np.random.default_rng(5).integers(200, 900, (2, 2, 96, 96), dtype=np.uint16))
    assert "cannot be measured" in process("in.tif --channels 0,1 --align auto --out o.tif", status=1)


@pytest.mark.parametrize("reference", ["previous", "ref.tif"])
def test_the_first_channels_motion_is_taken_out_of_both(process, reference):
    rng = np.random.default_rng(6)
    scenes = np.array([spots(rng), spots(rng)], np.float32)
    save_sets("in.tif", np.array([np.roll(scenes, (dy, dx), (1, 2)) for dx, dy in [(0, 0), (3, -2), (-4, 1)]]))
    save_sets("ref.tif", np.roll(scenes, (2, 5), (1, 2))[None])
    for combination in ["merge", "ratio"]:
        process(f"in.tif --channels 0,1 --combine {combination} --motion rigid --align 1,0 --op dff"
                f" --reference {reference} --out o.tif --shifts s.csv")
        np.testing.assert_allclose(column("s.csv", "dx"), [0, 3, -4], atol=0.05)
        assert abs(tifffile.imread("o.tif")[..., 12:-12, 12:-12]).max() < 0.1


def test_a_live_recording_replays_with_its_darks_and_its_measured_shift(process):
    for channel in range(2):
        tifffile.imwrite(f"d{channel}.tif", np.full((96, 96), 10 + 20 * channel, np.uint16))
    live = "demo:ratio --size 192x96 --channels split:left-right --fps 20 --frames 12 --dark d0.tif --dark d1.tif"
    process(f"{live} --combine ratio --align auto --op dff --reference first:3 --record run.tif --out live.tif")
    for channel in range(2):
        os.remove(f"d{channel}.tif")
    process("run.tif --as-recorded --out again.tif")
    np.testing.assert_array_equal(tifffile.imread("again.tif"), tifffile.imread("live.tif"))
    assert list(measured_shift("again.tif")) == list(measured_shift("live.tif"))


@pytest.mark.parametrize(("options", "cause"), [
    ("--channels 0,1 --offset 1 --offset 2 --offset 3", "3 times for 2 channels"),
    ("--channels interleaved:3 --lut red --lut blue", "2 times for 3 channels"),
    ("--channels 0,1 --range 5:1 --range 0:1", "lower limit first"),
    ("--combine ratio", "needs two channels"),
    ("--channels interleaved:3 --combine ratio", "needs two channels"),
    ("--channels 0,1 --combine regress", "first:N"),
    ("--channels 0,1 --combine regress --op dff --reference mean:3", "first:N"),
    ("--align 1,2", "several channels"),
    ("--channels 0,1 --align 1", "DX,DY"),
    ("--channels 0,1 --hide-channels 2", "channel 2"),
])
def test_wrong_usage_is_named(process, sets, options, cause):
    assert cause in process(f"in.tif {options} --out o.tif", status=2)


def test_with_one_channel_the_last_value_wins(process, sets):
    process("in.tif --offset 1 --offset 2 --offset 30 --out o.tif")
    close(tifffile.imread("o.tif"), sets[:, 0] - 30)
    assert json.loads(pathlib.Path("o.tif.meta.json").read_text())["settings"]["options"]["offset"] == 30
