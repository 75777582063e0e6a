"""What a pickle holds of a result: all that it can say, but not the table that it came from."""

import copyreg
from collections.abc import Callable
from typing import Any

from . import _native

_Stored = _native.Model | _native.Policy | _native.Report


class Snapshot:
    """Stands for a native result, with its answer to each question that takes no argument.

    A question that it refused, such as a model's `stored_policy`, is refused again.
    """

    _QUESTIONS = (
        *("json", "text", "full_text", "html", "full_html", "plots", "report", "table_names"),
        *("ids", "names", "risk", "model", "stored_policy"),
    )

    def __init__(self, output: _native.Output) -> None:
        self._tables = {name: output.table(name) for name in output.table_names()}
        self._answers: dict[str, object] = {}
        for question in self._QUESTIONS:
            try:
                if hasattr(output, question):
                    self._answers[question] = getattr(output, question)()
            except ValueError as refusal:
                self._answers[question] = refusal

    def table(self, name: str) -> "list[_native.Column]":
        return self._tables[name]

    def __getattr__(self, question: str) -> Callable[[], object]:
        if question.startswith("_") or question not in self._answers:
            raise AttributeError(question)
        answer = self._answers[question]
        if isinstance(answer, ValueError):
            raise answer
        return lambda: answer


def _restore(kind: type[_Stored], content: bytes, origin: str) -> _Stored:
    return kind.restore(content, origin)


def _reduce(stored: _Stored) -> tuple[Callable[..., Any], tuple[object, ...]]:
    return _restore, (type(stored), *stored.state())


copyreg.pickle(_native.Model, _reduce)
copyreg.pickle(_native.Policy, _reduce)
copyreg.pickle(_native.Report, _reduce)
