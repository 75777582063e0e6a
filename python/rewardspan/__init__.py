"""Exact answers for every reward choice in clinical reinforcement learning.

`audit` asks whether the survival-only, death-only and mixed rewards give the same policy, and
`sweep` solves every mixture of two rewards. `estimate` makes a model of a patient log, and
`simulate` a log of a model. `fit` fits a trial for every trade-off between two outcomes, and `load`
opens a model or a policy that was saved.

Keywords are the command line's flags, and a result's attributes are the fields of its JSON.
"""

from importlib import import_module
from typing import TYPE_CHECKING

from ._native import VERSION

if TYPE_CHECKING:
    from ._api import *
else:
    # NumPy and pandas load on first use, so that the `rewardspan` command starts without them.
    def __getattr__(name: str) -> object:
        if name == "__all__" or not name.startswith("_") and name in __dir__():
            return getattr(import_module("._api", __name__), name)
        raise AttributeError(f"module 'rewardspan' has no attribute {name!r}")


__version__ = VERSION


def __dir__() -> list[str]:
    return [*import_module("._api", __name__).__all__, "__version__"]
