"""The start of the process that Ringscope runs for `mm:FILE.cfg`.

Its descriptors 3 and 4 are the sockets for requests and for frames. Its argument is where Ringscope looks for
a virtual environment of its own.
"""

import faulthandler
import shlex
import socket
import sys

from ringscope._wire import Link


def install_command() -> str:
    python = shlex.quote(sys.executable)
    if sys.prefix != sys.base_prefix:
        return f"{python} -m pip install pymmcore"
    # Debian and Ubuntu do not let pip install into the system's Python.
    own = shlex.quote(sys.argv[1])
    return f"{python} -m venv {own} && {own}/bin/pip install pymmcore"


def main() -> None:
    faulthandler.enable()
    requests, frames = (Link(socket.socket(fileno=number)) for number in (3, 4))
    try:
        from ringscope._micro_manager import serve
    except ImportError as error:
        cause = " ".join(str(error).split())[:200]
        text = f"Micro-Manager's cameras need pymmcore ({cause}). Install it with: {install_command()}"
        requests.send({"type": "failure", "text": text})
    else:
        serve(requests, frames)


if __name__ == "__main__":
    main()
