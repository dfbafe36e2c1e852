"""Reads a recording, prints what it holds, and saves it as NWB if a second name is given.

ringscope process demo --size 64x48 --frames 100 --record run.tif
python load_recording.py run.tif run.nwb
"""

import sys

import ringscope

run = ringscope.load(sys.argv[1])
print(f"{len(run.frames)} frames of {run.frames.shape[1:]} {run.frames.dtype} over {run.times[-1]:.2f} s")
print(f"Frames lost: {run.table['lost_before'].sum()}")

# One frame is in memory at a time, however long the recording is.
for roi in run.rois:
    mask = roi.mask()
    trace = [frame[mask].mean() for frame in run.frames.channel(0)]
    print(f"{roi.name}: {mask.sum()} pixels, brightest in frame {trace.index(max(trace))}")

for marker in run.markers:
    print(f"Marker at frame {marker.frame}: {marker.label}")

if len(sys.argv) > 2:
    # Say what you know of the animal and the optics with subject= and imaging_plane=.
    run.to_nwb(sys.argv[2], session_description="An example of ringscope.load")
