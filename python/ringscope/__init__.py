"""Send frames to Ringscope, control it while it runs, and read its recordings."""

from ._error import Error
from ._frames import Frames
from ._load import Marker, Run, load
from ._rois import Roi

__all__ = ["Error", "Frames", "Marker", "Roi", "Run", "load"]
