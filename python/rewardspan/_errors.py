"""The exception for bad input."""

from collections.abc import Iterable
from typing import Any


class InputError(ValueError):
    """Bad input, with the place, the cause and the way out.

    Attributes
    ----------
    remedies
        A dictionary of keywords for each set of options that the message names, in its order. A
        keyword that is named without a value has `None`. The message says which of them is right
        when, and which are to be left out.
    """

    def __init__(self, message: str, remedies: Iterable[dict[str, Any]] = ()) -> None:
        super().__init__(message)
        self.remedies = list(remedies)
