"""A log's policies, to take away and apply to new rows."""

from typing import Unpack

import pandas as pd

from . import _native
from ._keyword_types import TableKeywords
from ._keywords import options
from ._paths import Path, expand
from ._result import Record, Result
from ._tables import Table, table_input


class RowAdvice(Result):
    """The result of `Policy.advise`. Every field of `rewardspan advise --json` is an attribute."""

    rows: list[Record]
    gains: list[Record] | None

    @property
    def table(self) -> pd.DataFrame:
        """The state, the action and its risk flag, for each row and design.

        A row that gets no advice says why in `withheld`.
        """
        return self._table("advice")


class Policy:
    """A log's states, actions and each design's choice, from `learned_policy` or `load`."""

    def __init__(self, policy: _native.Policy) -> None:
        self._policy = policy

    @property
    def designs(self) -> list[str]:
        """The names of the designs."""
        return self._policy.designs()

    @property
    def states(self) -> list[str]:
        """The names of the states. Each had at least five patients."""
        return self._policy.states()

    def advise(self, rows: Table, **keywords: Unpack[TableKeywords]) -> RowAdvice:
        """Give each row its state, each design's action and its risk flag.

        A row that lies far outside the log, or lacks most features, gets no advice. The result
        prints what the policy's audit found, and has it in `gains`.

        Parameters
        ----------
        rows
            A path, a pandas or Polars DataFrame, or a dictionary for one row, in the log's layout.
            It needs the features or the state, and no outcome.
        **keywords
            How to read the table, as for `audit`.

        Raises
        ------
        InputError
            On bad input, with the place, the cause and the way out.
        """
        given, source = options("advise", keywords), table_input("the rows", rows)
        return RowAdvice(self._policy.advise(given, source))

    def save(self, path: Path) -> None:
        """Write the file that `audit --save-policy` writes, for `load` or the command line."""
        self._policy.save(expand(path))

    def __repr__(self) -> str:
        return f"Policy(designs={self.designs}, {len(self.states)} states)"
