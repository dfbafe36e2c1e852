"""The package as a user gets it, and its examples."""

import os
import pathlib
import re
import shutil
import subprocess
import sys

import pytest
import tifffile
from bridge_support import QUICK, finish, json_in

ROOT = pathlib.Path(__file__).resolve().parents[2]


@pytest.mark.parametrize("through_git", [False, True])
def test_pip_installs_it_and_it_needs_only_numpy(tmp_path, through_git):
    shutil.copytree(ROOT / "python", "copy/python", ignore=shutil.ignore_patterns("build", "*.egg-info"))
    source = str(tmp_path / "copy/python")
    if through_git:
        if not shutil.which("git"):
            pytest.skip("needs git")
        identity = ["-c", "user.name=Test", "-c", "user.email=test@ringscope.invalid"]
        for command in (["init"], ["add", "."], ["commit", "--no-gpg-sign", "--no-verify", "-m", "Copy"]):
            subprocess.run(["git", "-C", "copy", *identity, *command], check=True, capture_output=True)
        source = f"git+file://{tmp_path}/copy#subdirectory=python"
    pip = [sys.executable, "-m", "pip", "install", "--no-index", "--no-deps", "--no-build-isolation"]
    subprocess.run([*pip, "--no-cache-dir", "--no-compile", "--target", "site", source], check=True)

    code = """
import sys
before = set(sys.modules)
import ringscope
print(ringscope.__file__, *{name.split(".")[0] for name in set(sys.modules) - before})
"""
    environment = {**os.environ, "PYTHONPATH": str(tmp_path / "site")}
    path, *modules = subprocess.check_output([sys.executable, "-c", code], env=environment, text=True).split()
    assert path == str(tmp_path / "site/ringscope/__init__.py")
    others = {name for name in set(modules) - sys.stdlib_module_names if "cython" not in name}
    assert others == {"numpy", "ringscope"}
    assert (tmp_path / "site/ringscope/py.typed").exists()
    version = re.search(r"ringscope VERSION (\S+)", (ROOT / "CMakeLists.txt").read_text())[1]
    assert (tmp_path / f"site/ringscope-{version}.dist-info").exists()


def test_the_examples_push_a_flashing_cell_and_react_to_it(start, program, run_example):
    run = start(program, "process", "push:rig", "--listen", "rig", "--record", "run.tif", *QUICK)
    reacting = start(sys.executable, "-u", ROOT / "python/examples/react_to_traces.py")
    assert "Watching" in reacting.stdout.readline()
    run_example("push_frames.py")
    status, output, messages = finish(reacting)
    assert status == 0, messages
    assert finish(run)[0] == 0
    assert tifffile.imread("run.tif").shape == (150, 128, 128)
    # The cell flashes at frames 50 and 100.
    reactions = [int(frame) for frame in re.findall(r"at frame (\d+)", output)]
    assert [frame // 50 for frame in reactions] == [1, 2]
    assert len(json_in("run.json")["markers"]) == 2
