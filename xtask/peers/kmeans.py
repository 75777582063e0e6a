"""Time one fit of scikit-learn's KMeans, with its defaults, on the current folder's points.

Arguments: the number of coordinates and of clusters. Reading the points is not timed.
"""

import json
import sys
import time

import numpy as np
from sklearn.cluster import KMeans


def main(width: int, clusters: int) -> None:
    points = np.ascontiguousarray(np.fromfile("points.f32", np.float32).reshape(width, -1).T)
    start = time.perf_counter()
    fitted = KMeans(clusters, random_state=0).fit(points)
    print(json.dumps({"seconds": time.perf_counter() - start, "inertia": float(fitted.inertia_)}))


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
