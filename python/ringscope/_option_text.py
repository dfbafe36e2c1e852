"""Python's values as the command line would have them."""

from __future__ import annotations

import numbers
import os

import numpy as np

_SEPARATORS = {"size": "x", "range": ":", "threshold": ":", "histogram-range": ":"}
_PER_CHANNEL = {"dark", "offset", "flat", "range", "lut"}
_BETWEEN_CHANNELS = "\x1f"
_ALWAYS_FILES = {"dark", "flat", "rois", "pair"}
_FILES_OR_WORDS = {"source", "preset", "reference", "template", "lut"}


def _names_file(option: str, text: str) -> bool:
    if option in _FILES_OR_WORDS:
        return ("." in text or "/" in text) and os.path.exists(text)
    return option in _ALWAYS_FILES and text != ""


def option_text(option: str, value: object) -> str:
    """Files get their whole path, because Ringscope may have another working folder than the script."""
    if value is None:
        return ""
    if isinstance(value, (bool, np.bool_)):
        return "true" if value else "false"
    if isinstance(value, (tuple, list, np.ndarray)):
        are_limits = option == "range" and all(isinstance(part, numbers.Real) for part in value)
        per_channel = option in _PER_CHANNEL and not are_limits
        separator = _BETWEEN_CHANNELS if per_channel else _SEPARATORS.get(option, ",")
        return separator.join(option_text(option, part) for part in value)
    if isinstance(value, os.PathLike) or (isinstance(value, str) and _names_file(option, value)):
        return os.path.abspath(os.fspath(value))
    return str(value)
