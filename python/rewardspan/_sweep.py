"""The optimal policies for every mixture of two rewards."""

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
    best: Record

    @property
    def piece_table(self) -> pd.DataFrame:
        """The value and the chance of survival between each two knots."""
        return self._table("pieces")

    @property
    def range_table(self) -> pd.DataFrame:
        """Each range of δ over which an action is optimal in a state."""
        return self._table("ranges")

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
    gamma: float = 1.0,
    *,
    out: Path | None = None,
    html: Path | None = None,
    save_policy: Path | None = None,
    full: bool = False,
    **keywords: Unpack[SweepKeywords],
) -> Sweep:
    """Solve every mixture `(1 − δ)·A + δ·B` of two rewards, exactly.

    Parameters
    ----------
    model
        Anything that `audit` takes.
    gamma
        The discount factor.
    out
        A folder for `ranges.csv` and `pieces.csv`.
    html
        A file for the report.
    save_policy
        A file for a log's `learned_policy`.
    full
        Whether the result prints every table. `summary(full=True)` gives them afterwards.
    **keywords
        The command's options, listed below, in the same forms as for `audit`.

    Raises
    ------
    InputError
        On bad input, with the place, the cause and the way out.
    """
    given: dict[str, Any] = {"gamma": gamma, **keywords}
    typed, source = call("sweep", model, given), model_input(model, given)
    result = _native.Sweep(typed, options("sweep", given), source)
    if save_policy is not None:
        Policy(result.stored_policy()).save(save_policy)
    result.write(expand_if_given(out), expand_if_given(html))
    return Sweep(result, full)
