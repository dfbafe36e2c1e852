"""The socket to Ringscope, and the messages on it. core/bridge/messages.h describes them."""

from __future__ import annotations

import array
import json
import os
import re
import select
import socket
import struct
import time
from typing import Any

from ._error import Error

VERSION = 1
MAX_MESSAGE_BYTES = 128 << 10
_SIGNATURE = b"RSCP"
_HEADER = struct.Struct("<4sII")

Message = dict[str, Any]


class Gone(Error):
    """The other side has closed its socket or has died."""


class Link:
    """Messages to and from Ringscope. One thread at a time."""

    def __init__(self, connected: socket.socket) -> None:
        connected.setblocking(True)
        self.socket = connected
        self._readable = select.poll()
        self._readable.register(connected, select.POLLIN)
        self._packet = bytearray(MAX_MESSAGE_BYTES)
        credentials = connected.getsockopt(socket.SOL_SOCKET, socket.SO_PEERCRED, struct.calcsize("iII"))
        self.peer_process: int = struct.unpack("iII", credentials)[0]
        self.peer_user: int = struct.unpack("iII", credentials)[1]

    @property
    def closed(self) -> bool:
        return self.socket.fileno() < 0

    def close(self) -> None:
        self.socket.close()

    def send(self, message: Message, attached: int | None = None) -> bool:
        """Returns False if Ringscope has gone. Its last words can still be received."""
        self._require_open()
        try:
            body = json.dumps(message, allow_nan=False).encode()
        except ValueError:
            raise Error("Ringscope takes only finite numbers.") from None
        packet = _HEADER.pack(_SIGNATURE, VERSION, len(body)) + body
        if len(packet) > MAX_MESSAGE_BYTES:
            raise Error(f"A message of {len(packet)} bytes is longer than the limit of {MAX_MESSAGE_BYTES}.")
        rights = (socket.SOL_SOCKET, socket.SCM_RIGHTS, array.array("i", [attached or 0]))
        try:
            self.socket.sendmsg([packet], [] if attached is None else [rights], socket.MSG_NOSIGNAL)
        except ConnectionError:
            return False
        return True

    def wait_for_message(self, timeout_s: float | None) -> bool:
        """Whether `receive` would return or raise at once."""
        self._require_open()
        return bool(self._readable.poll(None if timeout_s is None else max(0.0, timeout_s) * 1000))

    def receive(self) -> Message:
        """Waits for the next message. A descriptor that came with it is its "attached", for the caller to
        close. Raises Error for a refusal, and Gone."""
        self._require_open()
        while True:
            try:
                size, control, _, _ = self.socket.recvmsg_into(
                    [self._packet], socket.CMSG_LEN(4), socket.MSG_CMSG_CLOEXEC
                )
                break
            except ConnectionResetError:
                # This comes once, if Ringscope left messages unread. What it sent comes after it.
                continue
        if size == 0:
            raise Gone("Ringscope has quit, or has closed the connection.")
        if _HEADER.unpack_from(self._packet) != (_SIGNATURE, VERSION, size - _HEADER.size):
            raise Error("Ringscope speaks another protocol. Install the Python package that came with it.")
        message: Message = json.loads(self._packet[_HEADER.size : size])
        message["attached"] = struct.unpack("i", control[0][2])[0] if control else None
        if message["type"] == "refused":
            raise Error(message["text"])
        return message

    def _require_open(self) -> None:
        if self.closed:
            raise Error("The connection to Ringscope is closed.")


def socket_folder() -> str:
    runtime = os.environ.get("XDG_RUNTIME_DIR", "")
    if runtime.startswith("/"):
        return f"{runtime}/ringscope-sockets"
    return f"/tmp/ringscope-sockets-{os.geteuid()}"


def _try_to_connect(file_name: str) -> Link | None:
    path = socket_folder()
    try:
        folder = os.open(path, os.O_PATH | os.O_DIRECTORY | os.O_NOFOLLOW)
    except FileNotFoundError:
        return None
    connection = socket.socket(socket.AF_UNIX, socket.SOCK_SEQPACKET)
    try:
        status = os.fstat(folder)
        if status.st_uid != os.geteuid() or status.st_mode & 0o077:
            raise Error(
                f"Other users can enter {path}. Remove it, or set XDG_RUNTIME_DIR to your own folder."
            )
        connection.setblocking(False)
        # By way of the descriptor, this is the folder that was checked, however long its path is.
        connection.connect(f"/proc/self/fd/{folder}/{file_name}")
        return Link(socket.socket(fileno=connection.detach()))
    except (FileNotFoundError, ConnectionRefusedError, BlockingIOError):
        return None
    finally:
        connection.close()
        os.close(folder)


def open_link(name: str, service: str, hello: Message, timeout_s: float | None) -> Link:
    """Waits for the Ringscope that offers `service`, "push" or "listen", under `name`, and greets it."""
    if not re.fullmatch(r"[A-Za-z0-9_-][A-Za-z0-9_.-]{0,63}", name):
        raise Error(f'{name!r} cannot name a connection. Use 1 to 64 letters, digits, "_", "-" and ".".')
    deadline = None if timeout_s is None else time.monotonic() + timeout_s
    argument = f"push:{name}" if service == "push" else f"--listen {name}"
    try:
        while (link := _try_to_connect(f"{name}.{service}")) is None:
            if deadline is not None and time.monotonic() >= deadline:
                raise Error(f"No Ringscope runs with {argument}. Its socket would be in {socket_folder()}.")
            time.sleep(0.02)
    except OSError as error:
        raise Error(f"Cannot reach Ringscope in {socket_folder()}: {error.strerror}.") from error
    try:
        if link.peer_user != os.geteuid():
            raise Error(f"The socket of {argument} belongs to another user.")
        link.send({"type": "hello", **hello})
        # Even with no time left, one that is running gets a moment to answer.
        if not link.wait_for_message(None if deadline is None else max(deadline - time.monotonic(), 1.0)):
            raise Error(f"The Ringscope that runs with {argument} does not answer.")
        link.receive()
    except BaseException:
        link.close()
        raise
    return link
