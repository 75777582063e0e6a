"""Time one peer's method on the designs of the model in the current folder, at each γ of a grid.

Arguments: the peer, the method and the tolerance. Building the peer's input for each γ is not timed.
"""

import json
import sys
import time

import numpy as np
from mdp_model import Model
from mdp_peers import PEERS


def main(peer: str, method: str, tolerance: float) -> None:
    for run in PEERS[peer](Model.tiny(), method, 0.9)(1e-6):
        run()
    model, gammas = Model.read(), np.fromfile("gammas.f64")
    references = np.fromfile("reference.f64").reshape(len(gammas), len(model.designs), -1)
    seconds, error = 0.0, 0.0
    for gamma, reference in zip(gammas.tolist(), references, strict=True):
        runs = PEERS[peer](model, method, gamma)(tolerance)
        start = time.perf_counter()
        readers = [run() for run in runs]
        seconds += time.perf_counter() - start
        values = np.array([read()[: reference.shape[1]] for read in readers])
        error = max(error, float(np.nan_to_num(np.abs(values - reference), nan=1e300).max()))
    print("\n" + json.dumps({"seconds": seconds, "error": error, "tolerance": tolerance}))


if __name__ == "__main__":
    main(sys.argv[1], sys.argv[2], float(sys.argv[3]))
