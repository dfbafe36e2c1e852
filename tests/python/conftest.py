"""Fixtures for all Python tests. `run`, in this folder, sets the environment that they read."""

import os
import pathlib
import subprocess
import sys
import tempfile

import pytest

ROOT = pathlib.Path(__file__).resolve().parents[2]


@pytest.fixture(autouse=True)
def private_folders(tmp_path, monkeypatch):
    """Each test works in a folder of its own, and meets neither the user's settings nor their sockets."""
    monkeypatch.chdir(tmp_path)
    for name in ("XDG_CONFIG_HOME", "XDG_DATA_HOME", "XDG_STATE_HOME"):
        monkeypatch.setenv(name, str(tmp_path / name.lower()))
    # The address of a socket has room for about 100 letters, and some tests give one by its path.
    with tempfile.TemporaryDirectory() as short:
        monkeypatch.setenv("XDG_RUNTIME_DIR", short)
        yield


@pytest.fixture(scope="session")
def program():
    """The path of the built `ringscope`."""
    return os.environ["RINGSCOPE_PROGRAM"]


@pytest.fixture
def start():
    """start(*command) gives a Popen whose output is piped as text. It is killed when the test ends."""
    processes = []

    def start_one(*command, **options):
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
        processes.append(subprocess.Popen([str(word) for word in command], **{**pipes, **options}))
        return processes[-1]

    yield start_one
    for process in processes:
        process.kill()
        process.wait()


@pytest.fixture
def run_example():
    """run_example("NAME.py", *arguments) runs that file of python/examples, and returns what it printed."""

    def run(name, *arguments):
        command = [sys.executable, ROOT / "python/examples" / name, *map(str, arguments)]
        return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True, timeout=120).stdout

    return run
