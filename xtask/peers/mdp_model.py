"""The model that the benchmark wrote out, and the shape of a peer that solves it."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

Values = NDArray[np.float64]

# One design's timed solve. It returns a function that reads the values out, which is not timed.
Run = Callable[[], Callable[[], Values]]

# Prepares the designs' solves at a tolerance.
Solve = Callable[[float], list[Run]]


@dataclass
class Model:
    """Row `state * actions + action` holds chances. The last two states are survival and death."""

    rows: sparse.csr_matrix
    actions: int
    # A row for each design, with its rewards for survival and for death.
    designs: Values

    @classmethod
    def read(cls) -> "Model":
        row, column = np.fromfile("row.i64", np.int64), np.fromfile("next.i64", np.int64)
        live_rows = sparse.csr_matrix((np.fromfile("chance.f64"), (row, column)))
        return cls.with_outcomes(live_rows, np.fromfile("designs.f64").reshape(-1, 2))

    @classmethod
    def tiny(cls) -> "Model":
        """A model to warm a peer up on."""
        rows = sparse.csr_matrix([[0.5, 0.3, 0.2], [0.1, 0.5, 0.4]])
        return cls.with_outcomes(rows, np.array([[1.0, -1.0]]))

    @classmethod
    def with_outcomes(cls, live_rows: sparse.csr_matrix, designs: Values) -> "Model":
        states = live_rows.shape[1]
        actions = live_rows.shape[0] // (states - 2)
        stays = np.repeat([states - 2, states - 1], actions)
        absorbing = (np.ones(stays.size), (np.arange(stays.size), stays))
        rows = sparse.vstack([live_rows, sparse.csr_matrix(absorbing)], format="csr")
        return cls(rows, actions, designs)

    @property
    def states(self) -> int:
        return int(self.rows.shape[1])

    def rewards(self) -> list[Values]:
        """Each design's expected reward for each row."""
        ends = self.rows[:, -2:].toarray()
        ends[-2 * self.actions :] = 0
        return [ends @ design for design in self.designs]
