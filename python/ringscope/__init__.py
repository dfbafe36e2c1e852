"""Send frames to Ringscope, control it while it runs, and read its recordings."""

from ._error import Error

__all__ = ["Error"]
