"""Time Storm's multi-objective engine on the model in `front.json`.

Arguments: the precision, and the seconds after which to give up. Building Storm's model is not
timed. The discount is already in the chances, and what they leave of 1 leads to a last state.
"""

import json
import signal
import statistics
import sys
import time
from pathlib import Path
from typing import Any

import numpy as np
import stormpy as storm
from stormpy import datastructures, models

# An answer is timed this many times in all, unless it takes longer than SLOW seconds.
RUNS = 5
SLOW = 0.5


def storm_model(given: dict[str, Any]) -> tuple[Any, list[float]]:
    """The model, and the sign of each reward. Storm takes no negative one, so it minimises a cost."""
    states = given["states"]
    nothing = [0.0] * len(states[0][0]["rewards"])
    first, last = len(states), len(states) + 1
    entry = [(state, chance) for state, chance in enumerate(given["start"]) if chance]
    states = [
        *states,
        [{"onward": entry, "rewards": nothing}],
        [{"onward": [], "rewards": nothing}],
    ]
    builder = datastructures.SparseMatrixBuilder[float](has_custom_row_grouping=True)
    rewards: list[list[float]] = []
    for choices in states:
        builder.new_row_group(len(rewards))
        for choice in choices:
            for column, chance in choice["onward"]:
                builder.add_next_value(len(rewards), column, chance)
            if (rest := 1 - sum(chance for _, chance in choice["onward"])) > 1e-14:
                builder.add_next_value(len(rewards), last, rest)
            rewards.append(choice["rewards"])
    labels = models.StateLabeling(len(states))
    labels.add_label("init")
    labels.add_label_to_state("init", first)
    columns = np.array(rewards).T
    reward_models = {
        f"r{k}": models.SparseRewardModel[float](None, np.abs(column).tolist())
        for k, column in enumerate(columns)
    }
    if any(column.min() < 0 < column.max() for column in columns):
        raise ValueError("Storm cannot express a reward of both signs")
    parts = models.SparseModelComponents[float](builder.build(), labels, reward_models)
    return models.SparseMdp[float](parts), [-1.0 if it.min() < 0 else 1.0 for it in columns]


def main(precision: float, patience: float) -> None:
    model, signs = storm_model(json.loads(Path("front.json").read_text()))
    aims = [f'R{{"r{k}"}}{"max" if sign > 0 else "min"}=? [C]' for k, sign in enumerate(signs)]
    question = storm.parse_properties(f"multi({', '.join(aims)})")[0]
    environment = storm.Environment()
    environment.modelchecker().multi().precision = storm.Rational(precision)
    seconds: list[float] = []
    while len(seconds) < RUNS and sum(seconds[:1]) < SLOW:
        # The alarm's default action ends the process, even inside native code.
        signal.setitimer(signal.ITIMER_REAL, patience)
        start = time.perf_counter()
        result = storm.model_checking(model, question, environment=environment)
        seconds.append(time.perf_counter() - start)
    signal.setitimer(signal.ITIMER_REAL, 0)
    points = np.array(result.get_under_approximation().vertices) * signs
    print("\n" + json.dumps({"seconds": statistics.median(seconds), "points": points.tolist()}))


if __name__ == "__main__":
    main(*map(float, sys.argv[1:]))
