"""Makes the recordings that the tests of `load` and `to_nwb` read."""

import json
import os
import pathlib
import subprocess

import numpy as np

RELEASED = pathlib.Path(__file__).resolve().parents[1] / "released"
# Choosing a route would measure them all, for each size of frame.
PLAIN_ROUTE = ["--upload", "copy", "--output", "copy"]


def process(arguments):
    command = [os.environ["RINGSCOPE_PROGRAM"], "process", *arguments.split(), *PLAIN_ROUTE]
    subprocess.run(command, check=True, stdout=subprocess.DEVNULL, timeout=120)


def record(frames, options="--frame-interval 0.1"):
    """Records an array as run.tif."""
    np.save("film.npy", frames)
    process(f"film.npy --record run.tif {options}")
    return frames


def noise(*shape):
    return np.random.default_rng(1).integers(0, 4096, shape, np.uint16)


def save_rois(rois):
    """As the preset rois.json. `rois` gives each name its shape and its outlines."""
    listed = [
        {"name": name, "shape": shape, "outlines": outlines} for name, (shape, outlines) in rois.items()
    ]
    pathlib.Path("rois.json").write_text(json.dumps({"format_version": 1, "options": {}, "rois": listed}))


def traces_in(path):
    """The columns after `frame` and `time_s`."""
    return np.genfromtxt(path, delimiter=",", skip_header=1)[:, 2:]


def edit_json(path, **members):
    path = pathlib.Path(path)
    path.write_text(json.dumps({**json.loads(path.read_text()), **members}))
