"""Do the reward designs give the same policy?"""

from collections.abc import Iterable
from functools import cached_property
from typing import Any, Unpack

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from . import _native
from ._errors import InputError
from ._keyword_types import AuditKeywords
from ._keywords import call, options, with_keywords
from ._models import model_input
from ._paths import Path, expand_if_given
from ._policy import Policy
from ._result import Record
from ._solved import Solved
from ._tables import data_frame


class Audit(Solved):
    """The result of `audit`. Every field of `rewardspan audit --json` is an attribute.

    The arrays' rows follow `state_names` and their columns `action_names`. With a horizon, they
    describe the first decision.
    """

    _output: _native.Audit

    gamma: float
    states: int
    agree: bool
    assumptions: Record
    best_p_survival: float
    dead_ends: int
    designs: Record
    pairs: list[Record]
    top_conflicts: list[Record]

    @property
    def design_table(self) -> pd.DataFrame:
        """Each design's value and chances from the start, with its held-out survival for a log."""
        designs = self._fields["designs"]
        rows = [{"design": name, **fields} for name, fields in designs.items()]
        table = pd.json_normalize(rows, sep="_")
        # JSON has no infinity.
        return table.assign(expected_steps=table["expected_steps"].astype(float).fillna(np.inf))

    @property
    def state_table(self) -> pd.DataFrame:
        """Each design's value, action and chance of survival in each live state."""
        return self._table("states")

    @property
    def action_table(self) -> pd.DataFrame:
        """Each design's Q for each state and action, and whether the action is optimal."""
        return self._table("actions")

    @property
    def gamma_table(self) -> pd.DataFrame:
        """For a range of γ: each design's survival between the γ where its actions change."""
        return self._table_for("gamma_pieces", 'an audit of a range, such as `gamma="0.5..1"`,')

    @cached_property
    def risk_table(self) -> pd.DataFrame:
        """The risk and the flag of each state and action, which take two more solves."""
        return data_frame(self._output.risk())

    def v(self, design: str) -> NDArray[np.float64]:
        """A design's optimal value in each state. It is 0 where a stay has ended."""
        rows = self._of(design, self.state_table)
        return self._by_state(rows, rows["value"], 0.0)

    def q(self, design: str) -> NDArray[np.float64]:
        """A design's optimal Q, by state and action. It is NaN where an action is not offered."""
        rows = self._of(design, self.action_table)
        return self._by_pair(rows, rows["q"], np.nan)

    def optimal_policy(self, design: str) -> "NDArray[np.int64] | pd.Series[Any]":
        """A design's reported action in each state, so that `policy[state]` is an action.

        If the states and the actions are numbered from 0 with no gaps, it is an array, with −1
        where a stay has ended. Otherwise it is a Series of the live states, in which states and
        actions have their own names or codes. No entry is ever a position.

        Prefer it to the argmax of `q`, which can loop for ever at γ = 1. This policy attains the
        optimal value, and has the highest chance of survival among those that do.
        """
        rows = self._of(design, self.state_table)
        states, actions = [_code(name) for name in rows["state"]], self.action_names
        if states == self._rows(rows).tolist() and actions == list(map(str, range(len(actions)))):
            return self._by_state(rows, self._columns(rows), -1)
        taken = [_code(name) for name in rows["action"]]
        return pd.Series(taken, pd.Index(states, name="state"), dtype=object, name="action")

    def optimal_actions(self, design: str) -> NDArray[np.bool_]:
        """Whether each action has a design's optimal Q, by state and action."""
        rows = self._of(design, self.action_table)
        return self._by_pair(rows, rows["optimal"], False)

    def _of(self, design: str, table: pd.DataFrame) -> pd.DataFrame:
        if design not in self.designs:
            raise InputError(f"there is no design `{design}`. Use {', '.join(self.designs)}")
        return table[table["design"] == design]


def _code(name: str) -> int | str:
    """A name as the whole number that it spells, if it does."""
    is_number = name.removeprefix("-").isdecimal() and str(int(name)) == name
    return int(name) if is_number else name


@with_keywords("audit")
def audit(
    model: object,
    gamma: float | str | Iterable[float | str] | None = None,
    *,
    out: Path | None = None,
    html: Path | None = None,
    save_policy: Path | None = None,
    full: bool = False,
    **keywords: Unpack[AuditKeywords],
) -> Audit:
    """Check whether the survival-only, death-only and mixed rewards give the same policy.

    Parameters
    ----------
    model
        One of these:

        - the path of anything that `rewardspan audit` reads;
        - an edge list or a patient log, as a pandas or Polars DataFrame;
        - a state × action × state array, or a matrix for each action, in a list of SciPy sparse
          matrices or an array of objects;
        - a dictionary with such transitions as `P` or `tx_mat`, and optionally `R` or `r_mat`,
          `d_0`, `expert_policy` and `admissible_actions`;
        - a Gymnasium toy-text environment, or its table `env.unwrapped.P`. Then `survival` is
          the states whose endings are survival, or a function of `(next_state, reward)`, and
          every other ending is death.
    gamma
        The discount factor, which is 1 by default. A list audits the first, and compares all. A
        range such as `"0.5..1"` finds every γ in it at which the optimal actions change.
    out
        A folder for `states.csv`, `actions.csv` and `risk.csv`, and for a log `scores.csv` and
        `clinician_chances.csv`.
    html
        A file for the report.
    save_policy
        A file for a log's `learned_policy`.
    full
        Whether the result prints every table. `summary(full=True)` gives them afterwards.
    **keywords
        The command's options, listed below. One that may repeat takes a list. `design` also takes
        `{name: (up, down)}`. `initial` and `policy` also take a DataFrame, a dictionary by state,
        or an array if the states and actions are numbered from 0. `allowed` also takes a DataFrame,
        each state's actions in a list or a dictionary, or a state × action mask.

    Raises
    ------
    InputError
        On bad input, with the place, the cause and the way out.
    """
    given: dict[str, Any] = {"gamma": gamma, **keywords}
    typed, source = call("audit", model, given), model_input(model, given)
    result = _native.Audit(typed, options("audit", given), source)
    if save_policy is not None:
        Policy(result.stored_policy()).save(save_policy)
    result.write(expand_if_given(out), expand_if_given(html))
    return Audit(result, full)
