"""Whatever was saved."""

from . import _native
from ._keywords import call
from ._paths import Path, expand
from ._policy import Policy
from ._trial import Model


def load(path: Path) -> Model | Policy:
    """Open a trial's model or a log's policy, as `save` or the command line wrote it.

    Raises
    ------
    InputError
        If the file is neither, or is truncated, damaged or of a newer format.
    """
    if policy := _native.Policy.find(expand(path)):
        return Policy(policy)
    return Model(_native.Model(call("load", path, {}), expand(path)))
