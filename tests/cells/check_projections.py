"""check_projections.py FOLDER: holds KIND.tif there against numpy on result.tif."""
import sys
import warnings

import numpy as np
import tifffile

warnings.simplefilter("ignore", RuntimeWarning)
folder = sys.argv[1]
result = tifffile.imread(f"{folder}/result.tif").astype(float)
assert np.isnan(result).any() and not np.isnan(result).all()
height, width = result.shape[1:]
padded = np.pad(result, ((0, 0), (1, 1), (1, 1)), constant_values=np.nan)


def pearson(other):
    a, b = result + 0 * other, other + 0 * result
    a, b = a - np.nanmean(a, 0), b - np.nanmean(b, 0)
    return np.nansum(a * b, 0) / np.sqrt(np.nansum(a * a, 0) * np.nansum(b * b, 0))


neighbours = [pearson(padded[:, y:y + height, x:x + width]) for y in range(3) for x in range(3) if (y, x) != (1, 1)]
for kind, wanted in {"mean": np.nanmean(result, 0), "max": np.nanmax(result, 0), "std": np.nanstd(result, 0, ddof=1),
                     "correlation": np.nanmean(neighbours, 0)}.items():
    found = tifffile.imread(f"{folder}/{kind}.tif")
    assert found.dtype == np.float32
    np.testing.assert_allclose(found, wanted, rtol=1e-5, atol=1e-5, err_msg=kind)
