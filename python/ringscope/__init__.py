"""Send frames to Ringscope, control it while it runs, and read its recordings."""

from ._connect import Recorded, Scope, connect
from ._error import Error
from ._frames import Frames
from ._load import Marker, Run, load
from ._push import Camera, push
from ._reader import Frame, Reader
from ._rois import Roi

__all__ = [
    "Camera",
    "Error",
    "Frame",
    "Frames",
    "Marker",
    "Reader",
    "Recorded",
    "Roi",
    "Run",
    "Scope",
    "connect",
    "load",
    "push",
]
