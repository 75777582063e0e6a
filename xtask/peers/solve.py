"""Time one peer's method on the designs of the model in the current folder.

Arguments: the peer, the method, gamma, the accuracy that counts, the loosest tolerance to try, and
the seconds after which to give up on one solve. Building the peer's own input is not timed, and nor
are the first solves, which warm it up and find the loosest tolerance that reaches the accuracy.
"""

import json
import signal
import statistics
import sys
import time

import numpy as np
from mdp_model import Model, Solve
from mdp_peers import PEERS

TOLERANCES = [1e-5, 1e-6, 1e-7, 1e-8, 1e-9, 1e-11, 1e-13]

# A right answer is timed this many times more, unless it takes longer than SLOW seconds.
RUNS = 3
SLOW = 0.5

# An error this large is not a matter of tolerance.
HOPELESS = 0.05


def timed(solve: Solve, tolerance: float, patience: float) -> tuple[float, float]:
    """The seconds for all the designs, and their largest error."""
    # The alarm's default action ends the process, even inside native code.
    signal.setitimer(signal.ITIMER_REAL, patience + 20)
    runs = solve(tolerance)
    signal.setitimer(signal.ITIMER_REAL, patience)
    start = time.perf_counter()
    readers = [run() for run in runs]
    seconds = time.perf_counter() - start
    signal.setitimer(signal.ITIMER_REAL, 0)
    reference = np.fromfile("reference.f64").reshape(len(runs), -1)
    values = np.array([read()[: reference.shape[1]] for read in readers])
    return seconds, float(np.nan_to_num(np.abs(values - reference), nan=1e300).max())


def main(peer: str, method: str, *numbers: float) -> None:
    gamma, accuracy, loosest, patience = numbers
    for run in PEERS[peer](Model.tiny(), method, gamma)(1e-6):
        run()
    solve = PEERS[peer](Model.read(), method, gamma)
    for tolerance in (tolerance for tolerance in TOLERANCES if tolerance <= loosest):
        seconds, error = timed(solve, tolerance, patience)
        if error <= accuracy and seconds < SLOW:
            seconds = statistics.median(timed(solve, tolerance, 60)[0] for _ in range(RUNS))
        if not accuracy < error < HOPELESS:
            break
    print("\n" + json.dumps({"seconds": seconds, "error": error, "tolerance": tolerance}))


if __name__ == "__main__":
    main(sys.argv[1], sys.argv[2], *map(float, sys.argv[3:]))
