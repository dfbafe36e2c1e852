"""Reads ΔF/F as it is measured, and reacts each time that a trace rises.

Start `ringscope push:rig --listen rig`, then this script, and then push_frames.py.
"""

import ringscope

HIGH, LOW = 0.3, 0.15

with ringscope.connect("rig") as scope:
    scope.set(op="dff", offset=100, reference="first:20")
    frames = scope.frames("raw")
    print("Watching the traces.")
    active: set[str] = set()
    for frame in frames:
        for name, value in frame.traces.items():
            if value > HIGH and name not in active:
                active.add(name)
                # This is where a rig would give its stimulus.
                scope.mark(f"{name} is active")
                print(f"{name} rose to {value:.2f} at frame {frame.number}.")
            elif value < LOW:
                active.discard(name)
