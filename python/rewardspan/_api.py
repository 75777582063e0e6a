"""The public names."""

from ._audit import Audit, audit
from ._errors import InputError
from ._load import load
from ._logs import Estimate, estimate, simulate
from ._policy import Policy, RowAdvice
from ._result import Record
from ._sweep import Sweep, sweep
from ._trial import Advice, Fit, Model, fit

__all__ = [
    "Advice",
    "Audit",
    "Estimate",
    "Fit",
    "InputError",
    "Model",
    "Policy",
    "Record",
    "RowAdvice",
    "Sweep",
    "audit",
    "estimate",
    "fit",
    "load",
    "simulate",
    "sweep",
]
