"""What the tests of push:, --listen and mm: share."""

import csv
import json
import os
import socket
import struct
import sys
import time

import numpy as np
from ringscope import _wire

PATIENCE_S = 60
# The same few kernels serve most tests, and no strategy is measured.
QUICK = ("--upload", "copy", "--output", "copy")


def eventually(condition):
    deadline = time.monotonic() + PATIENCE_S
    while not (value := condition()):
        assert time.monotonic() < deadline, "it did not happen in time"
        time.sleep(0.01)
    return value


def finish(process):
    """Waits for the process, and returns its exit status, its output and its messages."""
    output, messages = process.communicate(timeout=PATIENCE_S)
    return process.returncode, output, messages


def rows_of(path):
    with open(path, newline="") as table:
        return list(csv.DictReader(table))


def column(path, name, kind=int):
    return [kind(row[name]) for row in rows_of(path)]


def json_in(path):
    with open(path) as file:
        return json.load(file)


def numbered(number, shape=(24, 32)):
    """A 16-bit frame that only this number has."""
    return (np.arange(shape[0] * shape[1]).reshape(shape) + number).astype(np.uint16)


def packet(body, version=1, stated=None):
    text = body if isinstance(body, bytes) else json.dumps(body).encode()
    return struct.pack("<4sII", b"RSCP", version, len(text) if stated is None else stated) + text


def socket_path(file_name):
    path = os.path.join(_wire.socket_folder(), file_name)
    eventually(lambda: os.path.exists(path))
    return path


def bare_connection(file_name):
    """A connection to the test's own Ringscope that has said nothing yet."""
    connection = socket.socket(socket.AF_UNIX, socket.SOCK_SEQPACKET)
    eventually(lambda: connection.connect_ex(socket_path(file_name)) == 0)
    return _wire.Link(connection)


def python_running(code):
    """The command for a script in a process of its own."""
    return sys.executable, "-c", code
