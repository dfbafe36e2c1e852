"""Bad messages and buffers, sent to a Ringscope that the test has started. It must refuse them and go on."""

import os
import socket

import pytest
import ringscope
import tifffile
from bridge_support import QUICK, bare_connection, finish, numbered, packet, socket_path
from ringscope import _wire
from ringscope._frame_sender import sealed_memory

FRAME = {"type": "frame", "buffer": 0, "width": 32, "height": 24, "format": "mono16", "time_s": 0}
BAD_PACKETS = [
    (packet(FRAME)[:7], "cut short"),
    (packet(FRAME)[:-5], "states"),
    (packet(FRAME, stated=0xFFFFFFFF), "states"),
    (packet({**FRAME, "more": "x" * _wire.MAX_MESSAGE_BYTES}), "longer than the limit"),
    (b"GET / HTTP/1.1\r\n\r\n", "not in Ringscope's protocol"),
    (packet(FRAME, version=2), "protocol version 2"),
    (packet(b"{nonsense"), "JSON"),
    (packet(b'{"type":' + b"[" * 60000 + b"]" * 60000 + b"}"), '"type"'),
    (packet({"type": "shell"}), "does not know"),
    (packet({**FRAME, "width": -1}), '"width"'),
    (packet({**FRAME, "width": 1 << 20, "height": 1 << 20}), "above the limit"),
    (packet({**FRAME, "buffer": 32}), '"buffer"'),
    (packet({**FRAME, "format": "float64"}), '"format"'),
    (packet({**FRAME, "time_s": 1e300}), '"time_s"'),
    (packet({"type": "next"}), "not expected"),
]


@pytest.fixture
def run(start, program):
    """Afterwards the same Ringscope must still take commands and record a good sender."""
    process = start(program, "process", "push:rig", "--listen", "rig", "--record", "run.tif", *QUICK)
    yield process
    with ringscope.push("rig") as camera, ringscope.connect("rig") as scope:
        camera.send(numbered(7))
        assert scope.mark("still here") == 0
    status, _, messages = finish(process)
    assert status == 0 and "refused" in messages
    assert (tifffile.imread("run.tif") == numbered(7)).all()


def test_cut_oversized_and_wrong_messages(run):
    for service in ("push", "listen"):
        for bad, cause in BAD_PACKETS:
            for link in (bare_connection(f"rig.{service}"), _wire.open_link("rig", service, {}, None)):
                link.socket.send(bad)
                with pytest.raises(ringscope.Error, match=cause):
                    link.receive()
                link.close()


def test_bad_buffers(run, tmp_path):
    needed = 32 * 24 * 2
    unsealed = os.memfd_create("unsealed")
    os.ftruncate(unsealed, needed)
    (tmp_path / "file").write_bytes(bytes(needed))
    cases = [
        ([], "too small"),
        ([sealed_memory(needed - 1)], "too small"),
        ([sealed_memory(0)], "no frame has"),
        ([sealed_memory(1 << 40)], "no frame has"),
        ([unsealed], "sealed"),
        ([os.open("file", os.O_RDONLY)], "sealed"),
        (list(os.pipe()), "more than one"),
        ([sealed_memory(needed) for _ in range(9)], "more than one"),
    ]
    _wire.open_link("rig", "listen", {}, None).close()
    for attached, cause in cases:
        link = _wire.open_link("rig", "push", {}, None)
        socket.send_fds(link.socket, [packet(FRAME)], attached)
        with pytest.raises(ringscope.Error, match=cause):
            link.receive()
        with pytest.raises(_wire.Gone):
            link.receive()
        link.close()
        for descriptor in attached:
            os.close(descriptor)
    kept = [os.readlink(entry) for entry in os.scandir(f"/proc/{run.pid}/fd")]
    assert not [name for name in kept if "memfd:" in name]


def test_connections_that_say_nothing_keep_nobody_out(run):
    silent = [bare_connection(name) for name in ("rig.push", "rig.listen") for _ in range(20)]
    with ringscope.connect("rig"):
        link = _wire.open_link("rig", "push", {}, None)
        link.socket.send(b"x")
        with pytest.raises(ringscope.Error):
            link.receive()
    for link in silent:
        link.close()


def as_another_user(action):
    """Only root can. The kernel notes a socket's user when it connects or listens."""
    if os.geteuid() != 0:
        pytest.skip("needs root, to act as another user")
    os.seteuid(65534)
    try:
        action()
    finally:
        os.seteuid(0)


def test_another_users_connection(run, monkeypatch):
    paths = [socket_path(name) for name in ("rig.push", "rig.listen")]
    folder = os.path.dirname(paths[0])
    ringscope.connect("rig").close()
    monkeypatch.chdir(folder)
    for path in paths:
        connection = socket.socket(socket.AF_UNIX, socket.SOCK_SEQPACKET)

        def connect(connection=connection, path=path):
            connection.connect(os.path.basename(path))

        with pytest.raises(PermissionError):
            as_another_user(connect)
        # With the folder's protection taken away, the check of the peer is what is left.
        os.chmod(folder, 0o711)
        os.chmod(path, 0o777)
        as_another_user(connect)
        os.chmod(folder, 0o700)
        with pytest.raises(ringscope.Error, match="another user"):
            _wire.Link(connection).receive()
    os.chdir(os.readlink(f"/proc/{run.pid}/cwd"))


def test_python_refuses_another_users_socket():
    os.mkdir(_wire.socket_folder(), 0o700)
    with socket.socket(socket.AF_UNIX, socket.SOCK_SEQPACKET) as server:
        server.bind(_wire.socket_folder() + "/rig.push")
        as_another_user(server.listen)
        with pytest.raises(ringscope.Error, match="belongs to another user"):
            ringscope.push("rig")
