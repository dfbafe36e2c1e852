"""score_cells.py NAME FOUND.tif [LEAST]: prints the F1 of a label image of moving-movie's NAME.tif.

A found cell is right if its intersection with a true one is more than half of their union. Every true cell
counts, also one that never fires. The true cells are first moved to where frame 0, the template, has them.
It fails below LEAST.
"""
import sys

import numpy as np
import tifffile

truth, found = (tifffile.imread(path).astype(int) for path in (f"{sys.argv[1]}.labels.tif", sys.argv[2]))
dx, dy = np.loadtxt(f"{sys.argv[1]}.shifts.csv", delimiter=",", skiprows=1)[0, 2:]
truth = np.roll(truth, (round(dy), round(dx)), (0, 1))
shared = np.zeros((truth.max() + 1, found.max() + 1))
np.add.at(shared, (truth, found), 1)
overlap = (shared / np.maximum(shared.sum(0) + shared.sum(1)[:, None] - shared, 1))[1:, 1:]
right = np.count_nonzero(overlap > 0.5)
f1 = 2 * right / (truth.max() + found.max())
print(f"F1 {f1:.3f}: {right} right of {found.max()} found and {truth.max()} true")
sys.exit(int(f1 < float(sys.argv[3] if len(sys.argv) > 3 else 0)))
