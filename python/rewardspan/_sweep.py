"""The optimal policies for every weighting of two to eight rewards."""

from collections.abc import Iterable
from typing import Any, Unpack

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from . import _native
from ._errors import InputError
from ._keyword_types import SweepKeywords
from ._keywords import call, options, with_keywords
from ._models import model_input
from ._paths import Path, expand_if_given
from ._policy import Policy
from ._result import Record
from ._solved import Solved


class Sweep(Solved):
    """The result of `sweep`. Every field of `rewardspan sweep --json` is an attribute."""

    rewards: list[str]
    gamma: float
    states: int
    knots: list[float]
    pieces: list[Record]
    designs: list[Record]
    best: Record | None
    front: list[Record]
    front_gap: float

    @property
    def front_table(self) -> pd.DataFrame:
        """Each corner's totals, with a column for each reward, and with two the rates where it is best.

        The corners are numbered from 1, as in the summary.
        """
        corners = self._fields["front"]
        numbers = pd.RangeIndex(1, len(corners) + 1, name="corner")
        table = pd.DataFrame([corner["totals"] for corner in corners], numbers)
        if "rate_from" not in corners[0]:
            return table
        rates = [corner["rate_from"] for corner in corners]
        return table.assign(rate_from=rates, rate_to=[*rates[1:], np.inf])

    @property
    def policy_table(self) -> pd.DataFrame:
        """The action in each state at `rate`, and within a horizon at each step."""
        return self._table_for("at_rate", "a sweep with a `rate`", "policy")

    @property
    def mixture_table(self) -> pd.DataFrame:
        """The share and the actions of each corner in the best mixture within the limits."""
        return self._table_for("limits", "a sweep with `at_most` or `at_least`", "mixture")

    @property
    def piece_table(self) -> pd.DataFrame:
        """The value and the chance of survival between each two knots."""
        return self._table_for("pieces", "a sweep of two rewards")

    @property
    def range_table(self) -> pd.DataFrame:
        """Each range of δ over which an action is optimal in a state."""
        return self._table_for("pieces", "a sweep of two rewards", "ranges")

    def optimal_actions(self, delta: float) -> NDArray[np.bool_]:
        """Whether each action is optimal at δ, by `state_names` and `action_names`."""
        if not 0 <= delta <= 1:
            raise InputError(f"δ must be a number from 0 to 1, not {delta}")
        ranges = self.range_table
        holding = ranges[(ranges["from"] <= delta) & (delta <= ranges["to"])]
        return self._by_pair(holding, True, False)


@with_keywords("sweep")
def sweep(
    model: object,
    gamma: float | Iterable[float] | None = None,
    *,
    out: Path | None = None,
    html: Path | None = None,
    save_policy: Path | None = None,
    full: bool = False,
    **keywords: Unpack[SweepKeywords],
) -> Sweep:
    """Find the best policy for every trade-off between two to eight rewards.

    Parameters
    ----------
    model
        Anything that `audit` takes. The rewards of a Gymnasium table may be vectors. `rewards` then
        names their parts in order, or picks some of `r0`, `r1` and so on, and by default is all.
    gamma
        The discount factor, which is 1 by default. A list sweeps at each, in `by_gamma`.
    out
        A folder for `front.csv` and the result's other tables.
    html
        A file for the report.
    save_policy
        A file for a log's `learned_policy`.
    full
        Whether the result prints every table. `summary(full=True)` gives them afterwards.
    **keywords
        The command's options, listed below, in the same forms as for `audit`. `at_most` and
        `at_least` also take `{name: total}`.

    Raises
    ------
    InputError
        On bad input, with the place, the cause and the way out.
    """
    given: dict[str, Any] = {"gamma": gamma, "rewards": None, **keywords}
    typed, source = call("sweep", model, given), model_input(model, given)
    result = _native.Sweep(typed, options("sweep", given), source)
    if save_policy is not None:
        Policy(result.stored_policy()).save(save_policy)
    result.write(expand_if_given(out), expand_if_given(html))
    return Sweep(result, full)
