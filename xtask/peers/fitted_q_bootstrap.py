"""Time a plain bootstrap of fitted-Q at 11 values of delta, on the current folder's trial.

Arguments: the stages, the arms, the features and the replicates. It is timed twice: with a fit for
each delta, and with the 11 targets of each regression solved together.
"""

import json
import sys
import time
from collections.abc import Callable

import numpy as np
from fitted_q import Array, Stage, fit, lay_out

DELTAS = np.linspace(0, 1, 11)


def fit_apart(stages: list[Stage], arms: int) -> Array:
    return np.stack([fit(stages, arms, delta) for delta in DELTAS], axis=-1)


def fit_together(stages: list[Stage], arms: int) -> Array:
    future: Array | float = 0.0
    for t, (x, arm, r0, r1) in reversed(list(enumerate(stages))):
        target = np.outer(r0, 1 - DELTAS) + np.outer(r1, DELTAS) + future
        beta = np.array([np.linalg.lstsq(x[arm == a], target[arm == a])[0] for a in range(arms)])
        if t > 0:
            future = (x @ beta).max(axis=0)
    return beta


def main(stages: int, arms: int, features: int, replicates: int) -> None:
    trial = [lay_out(c) for c in np.fromfile("trial.f64").reshape(stages, 3 + features, -1)]
    np.testing.assert_allclose(fit_apart(trial, arms), fit_together(trial, arms), atol=1e-10)
    draws, patients = np.random.default_rng(0), len(trial[0][1])

    def seconds(method: Callable[[list[Stage], int], Array]) -> float:
        start = time.perf_counter()
        for _ in range(replicates):
            rows = draws.integers(patients, size=patients)
            method([(x[rows], arm[rows], r0[rows], r1[rows]) for x, arm, r0, r1 in trial], arms)
        return time.perf_counter() - start

    print(json.dumps([seconds(fit_apart), seconds(fit_together)]))


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
