"""Each peer with its native input. A peer is imported only by the process that times it."""

from collections.abc import Callable
from functools import partial
from itertools import pairwise
from typing import Any

import numpy as np
from mdp_model import Model, Run, Solve, Values
from scipy import sparse

ITERATIONS = 10_000_000


def scipy(model: Model, _method: str, gamma: float) -> Solve:
    """Plain value iteration, with the rows of each action together so that the maximum is fast."""
    order = np.arange(model.rows.shape[0]).reshape(-1, model.actions).T.ravel()
    discounted = gamma * model.rows[order]

    def run(reward: Values, tolerance: float) -> Callable[[], Values]:
        values, change = np.zeros(model.states), np.inf
        while change > tolerance:
            better = (reward + discounted @ values).reshape(model.actions, -1).max(axis=0)
            values, change = better, np.abs(better - values).max()
        return lambda: values

    return lambda tolerance: [partial(run, reward[order], tolerance) for reward in model.rewards()]


def quantecon(model: Model, method: str, gamma: float) -> Solve:
    from quantecon.markov import DiscreteDP

    states, actions = np.divmod(np.arange(model.rows.shape[0]), model.actions)
    problems = [DiscreteDP(r, model.rows, gamma, states, actions) for r in model.rewards()]

    def run(problem: Any, tolerance: float) -> Callable[[], Values]:
        result = problem.solve(method, epsilon=tolerance, max_iter=ITERATIONS)
        return lambda: result.v

    return lambda tolerance: [partial(run, problem, tolerance) for problem in problems]


def mdpsolver(model: Model, method: str, gamma: float) -> Solve:
    from mdpsolver import model as new_problem

    def nested(flat: list[Any]) -> list[list[Any]]:
        ends = model.rows.indptr.tolist()
        rows = [flat[start:end] for start, end in pairwise(ends)]
        return [rows[i : i + model.actions] for i in range(0, len(rows), model.actions)]

    chances, columns = nested(model.rows.data.tolist()), nested(model.rows.indices.tolist())
    algorithm, _, update = method.partition("_")

    def prepare(reward: Values, tolerance: float) -> Run:
        # A problem starts from its last answer, so each solve needs a new one.
        problem = new_problem()
        by_state = reward.reshape(-1, model.actions).tolist()
        problem.mdp(discount=gamma, rewards=by_state, tranMatProbs=chances, tranMatColumns=columns)

        def run() -> Callable[[], Values]:
            problem.solve(algorithm, tolerance, update or "standard", makeFinalCheck=False)
            return lambda: np.array(problem.getValueVector())

        return run

    return lambda tolerance: [prepare(reward, tolerance) for reward in model.rewards()]


def pymdptoolbox(model: Model, method: str, gamma: float) -> Solve:
    from mdptoolbox import mdp, util

    # Its check of the input takes memory for every two states, and allows too little rounding.
    util.check = lambda *_: None
    # Its bound on the iterations takes longer than they do, so they run until they converge.
    mdp.ValueIteration._boundIter = lambda problem, _: setattr(problem, "max_iter", ITERATIONS)

    by_action = [model.rows[action :: model.actions] for action in range(model.actions)]

    def prepare(reward: Values, tolerance: float) -> Run:
        accuracy = {} if method == "PolicyIteration" else {"epsilon": tolerance}
        by_state = reward.reshape(-1, model.actions)
        problem = getattr(mdp, method)(by_action, by_state, gamma, **accuracy)
        # At γ = 1 it computes no bound, and would stop at its default of 1,000.
        if method == "ValueIteration":
            problem.max_iter = ITERATIONS

        def run() -> Callable[[], Values]:
            problem.run()
            return lambda: np.array(problem.V)

        return run

    return lambda tolerance: [prepare(reward, tolerance) for reward in model.rewards()]


def stormpy(model: Model, method: str, gamma: float) -> Solve:
    """Storm computes chances of reaching a state, so a discount becomes a chance of being cut off.

    A design is `death + (survival − death)·P`, where P is the chance of survival if a share
    `−death / (survival − death)` of those cut off survive. At γ = 1 this counts a stay that never
    ends as a death, so a design that pays only for death asks for the least chance of that.
    """
    import stormpy as storm

    def question(survival: float, death: float) -> tuple[Any, float, float]:
        share = -death / (survival - death)
        cut = storm_model(model, gamma, (share, 1 - share))
        if survival == 0:
            return (cut, storm.parse_properties('Pmin=? [F "death"]')[0]), death, 0
        return (cut, storm.parse_properties('Pmax=? [F "survival"]')[0]), survival - death, death

    questions = [question(survival, death) for survival, death in model.designs.tolist()]

    def run(asked: Any, scale: float, shift: float, tolerance: float) -> Callable[[], Values]:
        environment = storm.Environment()
        solver = environment.solver().min_max()
        solver.method = getattr(storm.environments.MinMaxMethod, method.upper())
        solver.precision = storm.Rational(tolerance)
        solver.relative_termination_criterion = False
        result = storm.model_checking(*asked, extract_scheduler=True, environment=environment)
        return lambda: scale * np.array(result.get_value_vector()) + shift

    return lambda tolerance: [partial(run, *asked, tolerance) for asked in questions]


def storm_model(model: Model, gamma: float, cut_to: tuple[float, float]) -> Any:
    from stormpy import datastructures, models

    live, ends = model.rows[:, :-2], model.rows[:, -2:]
    cut = sparse.csr_matrix((1 - gamma) * live.sum(axis=1) * np.array([cut_to]))
    rows = sparse.hstack([gamma * live, ends + cut], format="csr").sorted_indices().tocoo()
    builder = datastructures.SparseMatrixBuilder[float](
        rows=rows.shape[0],
        columns=model.states,
        entries=rows.nnz,
        has_custom_row_grouping=True,
        row_groups=model.states,
    )
    groups = list(range(0, rows.shape[0], model.actions))
    builder.add_next_values(rows.row.tolist(), rows.col.tolist(), rows.data.tolist(), groups)
    labels = models.StateLabeling(model.states)
    for name, state in [("init", 0), ("survival", model.states - 2), ("death", model.states - 1)]:
        labels.add_label(name)
        labels.add_label_to_state(name, state)
    return models.SparseMdp[float](models.SparseModelComponents[float](builder.build(), labels))


PEERS: dict[str, Callable[[Model, str, float], Solve]] = {
    peer.__name__: peer for peer in [scipy, quantecon, mdpsolver, pymdptoolbox, stormpy]
}
