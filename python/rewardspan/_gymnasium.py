"""A Gymnasium toy-text table as an edge list.

`table[state][action]` lists `(probability, next_state, reward, terminated)`. There it is a
transition that ends an episode, and not a state, so each ending is led to `survival` or `death`.
"""

from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

import pandas as pd

from ._errors import InputError
from ._keywords import items
from ._native import Input
from ._tables import table_input

NAME = "the Gymnasium table"
_OUTCOMES = ("survival", "death")

# The wrappers that only check, record or draw. A time limit is `horizon`, for those who want it.
_PASSIVE_WRAPPERS = {
    "HumanRendering",
    "OrderEnforcing",
    "PassiveEnvChecker",
    "RecordEpisodeStatistics",
    "RecordVideo",
    "RenderCollection",
    "TimeLimit",
}


class _Edge(NamedTuple):
    state: str
    action: str
    next_state: str
    probability: float
    reward: float


def is_gymnasium_table(model: object) -> bool:
    return isinstance(model, Mapping) and isinstance(next(iter(model.values()), None), Mapping)


def whole_table(environment: Any) -> Any:
    """An environment's table, unless its steps do something that the table does not say."""
    inner, layer, cause = environment.unwrapped, environment, None
    while layer is not inner:
        if type(layer).__name__ not in _PASSIVE_WRAPPERS:
            cause = f"the wrapper {type(layer).__name__} may change its steps"
        layer = getattr(layer, "env", inner)
    steppers = [kind for kind in type(inner).__mro__ if "step" in vars(kind)]
    if any(kind.__module__.startswith("gymnasium.envs.") for kind in steppers[1:]):
        cause = f"{steppers[0].__name__} has a `step` of its own"
    if getattr(inner, "fickle_passenger", False):
        cause = "a fickle passenger changes destination outside it"
    if cause:
        raise InputError(
            f"{NAME} is not the whole story of this environment: {cause}. To solve the table as "
            "it is, pass the table itself, `env.unwrapped.P`"
        )
    return inner.P


def gymnasium_input(table: Mapping[Any, Any], keywords: dict[str, Any]) -> Input:
    """Take `survival` and `death` out of the keywords, since they are spent on the endings."""
    moves, endings = _split(table)
    rules = [keywords.pop(outcome, None) for outcome in _OUTCOMES]
    outcomes = _outcomes(endings, rules)
    # A state that no episode continues in is not live, although the table gives it rows.
    leaving = {edge.state for edge in moves}
    leaving |= {edge.state for edge, _ in endings if edge.next_state != edge.state}
    named = {name for rule in rules if not callable(rule) for name in items(rule)}
    ends = {edge.next_state for edge, _ in endings} - (leaving - named)
    ends -= {edge.next_state for edge in moves}

    ended = [edge._replace(next_state=to) for (edge, _), to in zip(endings, outcomes, strict=True)]
    edges = _merged(edge for edge in moves + ended if edge.state not in ends)
    # As bookkeeping states they are ignored, and a policy or a start may still list them.
    for end in sorted(ends):
        action = edges[0].action if edges else "0"
        edges += [_Edge("death", action, end, 1 / len(ends), 0), _Edge(end, action, end, 1, 0)]
    return table_input(NAME, pd.DataFrame(edges, columns=list(_Edge._fields)))


def _split(table: Mapping[Any, Any]) -> tuple[list[_Edge], list[tuple[_Edge, Any]]]:
    """The transitions that go on, and those that end, each with its next state as it was given."""
    moves, endings = [], []
    for state, actions in table.items():
        try:
            for action, transitions in actions.items():
                for chance, next_state, reward, terminated in transitions:
                    names = str(state), str(action), str(next_state)
                    edge = _Edge(*names, float(chance), float(reward))
                    if not edge.probability >= 0:
                        raise InputError(f"{chance} is not a probability")
                    if edge.probability and terminated:
                        endings.append((edge, next_state))
                    elif edge.probability:
                        moves.append(edge)
        except (AttributeError, TypeError, ValueError) as fault:
            raise InputError(
                f"{NAME}: state {state} must map each action to a list of "
                f"(probability, next_state, reward, terminated): {fault}"
            ) from fault
    return moves, endings


def _merged(edges: Iterable[_Edge]) -> list[_Edge]:
    """One edge for each next state, with the mean reward. A table may list one several times."""
    merged: dict[tuple[str, str, str], _Edge] = {}
    for edge in edges:
        first = merged.setdefault(edge[:3], edge)
        if first is not edge:
            total = first.probability + edge.probability
            mean = first.reward + (edge.reward - first.reward) * edge.probability / total
            merged[edge[:3]] = first._replace(probability=total, reward=mean)
    return list(merged.values())


def _outcomes(endings: list[tuple[_Edge, Any]], rules: list[Any]) -> list[str]:
    """Where only one outcome has a rule, every other ending is the other outcome."""
    states = dict.fromkeys(edge.next_state for edge, _ in endings)
    where = f"Episodes end in {', '.join(list(states)[:12])}{', …' * (len(states) > 12)}"
    if not states:
        raise InputError(f"{NAME}: no transition is terminated, so no episode ends")
    if all(rule is None for rule in rules):
        raise InputError(
            f"{NAME}: say which endings are survival, with survival=[state, …] or "
            f"survival=lambda next_state, reward: reward > 0. {where}"
        )
    verdicts: dict[str, list[bool]] = {}
    for outcome, rule in zip(_OUTCOMES, rules, strict=True):
        if callable(rule):
            verdicts[outcome] = [bool(rule(state, edge.reward)) for edge, state in endings]
        elif rule is not None:
            names = set(items(rule))
            if unknown := sorted(names - states.keys()):
                raise InputError(
                    f"{NAME}: `{outcome}` names {unknown[0]}, which is no end. {where}"
                )
            verdicts[outcome] = [edge.next_state in names for edge, _ in endings]
    survives = verdicts.get("survival") or [not dies for dies in verdicts["death"]]
    for (edge, _), lives, dies in zip(endings, survives, verdicts.get("death", []), strict=False):
        if lives == dies:
            fault = "both survival and" if lives else "neither survival nor"
            raise InputError(
                f"{NAME}: the ending in {edge.next_state} is {fault} death. Name it once, or give "
                "`survival` alone to make every other ending death"
            )
    return ["survival" if lives else "death" for lives in survives]
