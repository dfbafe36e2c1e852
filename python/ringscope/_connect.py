"""Controls `ringscope ... --listen NAME`."""

from __future__ import annotations

import dataclasses
import operator
import os
import pathlib
import threading
import weakref
from types import TracebackType
from typing import Literal

from ._error import Error
from ._option_text import option_text
from ._push import flush_cameras_of
from ._reader import Reader
from ._wire import Link, Message, open_link


@dataclasses.dataclass(frozen=True)
class Recorded:
    """What `Scope.stop_recording` reports."""

    path: pathlib.Path | None
    """The recording's file, or None if no frame was recorded."""
    frames: int
    lost_by_source: int
    lost_by_recorder: int


class Scope:
    """A running Ringscope, as `connect` returns it. Any thread may use it.

    Each call returns when it has taken effect, and raises Error if Ringscope refuses or has gone. It comes
    after the frames that this script has already sent to the same Ringscope.
    """

    def __init__(self, name: str, link: Link) -> None:
        self._name = name
        self._link = link
        self._lock = threading.Lock()
        self._readers: weakref.WeakSet[Reader] = weakref.WeakSet()
        self._close = weakref.finalize(self, link.close)

    def set(self, **options: object) -> None:
        """Changes settings, named as on the command line with "_" for "-": `set(op="dff", offset=100)`.

        None puts an option's default back. If the settings are refused, none of them changes.
        """
        named = {name.replace("_", "-"): value for name, value in options.items()}
        texts = [{"name": name, "text": option_text(name, value)} for name, value in named.items()]
        self._ask({"type": "set", "options": texts})

    def camera_properties(self) -> dict[str, float | bool | str]:
        """The values that the camera panel shows. It is empty for a source with no controls."""
        return dict(self._ask({"type": "camera"})["properties"])

    def set_camera_property(self, name: str, value: float | bool | str) -> None:
        """Sets one of `camera_properties`. A number beyond its limits is moved inside them."""
        plain = value if isinstance(value, (bool, str)) else float(value)
        self._ask({"type": "set_camera", "name": name, "value": plain})

    def record(
        self,
        path: str | os.PathLike[str],
        *,
        overwrite: bool = False,
        frames: int | None = None,
        every_s: float | None = None,
    ) -> None:
        """Starts to record raw frames to a .tif file: `frames` of them, or until `stop_recording`.

        With `every_s` it is a time-lapse. The recording goes on if the script ends.
        """
        if frames is not None and frames < 1:
            raise Error(f"frames must be at least 1, not {frames}.")
        if every_s is not None and not every_s > 0:
            raise Error(f"every_s must be more than 0, not {every_s}.")
        self._ask(
            {
                "type": "record",
                "path": os.path.abspath(path),
                "overwrite": bool(overwrite),
                "frames": None if frames is None else operator.index(frames),
                "every_s": None if every_s is None else float(every_s),
            }
        )

    def mark(self, label: str) -> int:
        """Puts a marker on the newest frame, and returns that frame's number."""
        return int(self._ask({"type": "mark", "label": str(label)})["frame"])

    def stop_recording(self) -> Recorded:
        """Stops the recording, and waits until its files are complete. Raises Error if it has failed."""
        answer = self._ask({"type": "stop_recording"})
        path = pathlib.Path(answer["path"]) if answer["frames"] else None
        return Recorded(path, answer["frames"], answer["lost_by_source"], answer["lost_by_recorder"])

    def frames(
        self,
        kind: Literal["raw", "result"] = "raw",
        *,
        only_newest: bool = False,
        timeout_s: float | None = None,
    ) -> Reader:
        """The frames from now on, as the source gave them or as the values of the result.

        A reader that falls behind skips to the newest frame, and `Frame.skipped` says by how many. With
        `only_newest` it does so whenever a newer one is there. If no frame comes within `timeout_s`, the
        iterator raises Error and can be used again.
        """
        if kind not in ("raw", "result"):
            raise Error(f'The kind of frames must be "raw" or "result", not {kind!r}.')
        if self._link.closed:
            raise Error("The connection to Ringscope is closed.")
        link = open_link(self._name, "listen", {}, 0)
        reader = Reader(link, timeout_s)
        link.send({"type": "subscribe", "raw": kind == "raw", "only_newest": bool(only_newest)})
        link.receive()
        self._readers.add(reader)
        return reader

    def close(self) -> None:
        """Ends the connection and its readers. Ringscope runs on."""
        for reader in list(self._readers):
            reader.close()
        self._close()

    def __enter__(self) -> Scope:
        return self

    def __exit__(
        self, kind: type[BaseException] | None, error: BaseException | None, trace: TracebackType | None
    ) -> None:
        self.close()

    def _ask(self, request: Message) -> Message:
        request["from_sender"] = flush_cameras_of(self._link.peer_process)
        with self._lock:
            try:
                self._link.send(request)
                return self._link.receive()
            except Error:
                raise
            except BaseException:
                # After Ctrl-C, the answer that is still due would be taken for that of the next request.
                self._close()
                raise


def connect(name: str, *, timeout_s: float | None = 10) -> Scope:
    """Connects to `ringscope ... --listen NAME`. Raises Error if that does not start within `timeout_s`."""
    return Scope(name, open_link(name, "listen", {}, timeout_s))
