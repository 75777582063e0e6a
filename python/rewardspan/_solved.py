"""What an audit and a sweep share: arrays by state and action, and a page."""

from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

from . import _native
from ._errors import InputError
from ._paths import Path, expand
from ._policy import Policy
from ._result import Result


class Solved(Result):
    """A result that has something to say of each state and action of a model."""

    _output: _native.Solved

    @cached_property
    def _names(self) -> list[list[str]]:
        return [sorted(dict.fromkeys(names), key=_numbers_first) for names in self._output.names()]

    @property
    def state_names(self) -> list[str]:
        """The state of each row of the arrays, outcomes included.

        Numbers come first, in order, so row `i` of a model that is numbered from 0 is state `i`.
        Other names follow in the model's order.
        """
        return list(self._names[0])

    @property
    def action_names(self) -> list[str]:
        """The action of each column of the arrays, in the same kind of order."""
        return list(self._names[1])

    @property
    def score_table(self) -> pd.DataFrame:
        """For a log: each stay's held-out score and weights, under each policy."""
        return self._log_table("scores")

    @property
    def clinician_table(self) -> pd.DataFrame:
        """For a log: the clinicians' chance of each action in each state."""
        return self._log_table("clinician_chances")

    def _log_table(self, name: str) -> pd.DataFrame:
        return self._table_for("held_out", "the result of a patient log", name)

    def _table_for(self, field: str, owner: str, name: str | None = None) -> pd.DataFrame:
        """A table that comes with a field of the JSON, and by default has its name."""
        if field not in self._fields:
            raise InputError(f"only {owner} has this table")
        return self._table(name or field)

    def learned_policy(self) -> Policy:
        """A log's states, actions and policies, to save or to apply to new rows.

        An audit has one for each design. A sweep has the one at its `rate`, or else at the rate
        that saves the most.
        """
        return Policy(self._output.stored_policy())

    def report(self, path: Path) -> None:
        """Write the page that `--html` writes: one file that works offline."""
        self._output.report().save(expand(path))

    def _rows(self, table: pd.DataFrame) -> NDArray[np.intp]:
        return pd.Index(self._names[0]).get_indexer(pd.Index(table["state"]))

    def _columns(self, table: pd.DataFrame) -> NDArray[np.intp]:
        return pd.Index(self._names[1]).get_indexer(pd.Index(table["action"]))

    def _by_state(self, table: pd.DataFrame, values: ArrayLike, elsewhere: float) -> NDArray[Any]:
        array = np.full(len(self._names[0]), elsewhere)
        array[self._rows(table)] = values
        return array

    def _by_pair(self, table: pd.DataFrame, values: ArrayLike, elsewhere: float) -> NDArray[Any]:
        array = np.full([len(names) for names in self._names], elsewhere)
        array[self._rows(table), self._columns(table)] = values
        return array


def _numbers_first(name: str) -> tuple[bool, int]:
    return (False, int(name)) if name.removeprefix("-").isdecimal() else (True, 0)
