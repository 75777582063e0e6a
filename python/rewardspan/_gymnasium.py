"""A Gymnasium toy-text table as an edge list.

`table[state][action]` lists `(probability, next_state, reward, terminated)`. There it is a
transition that ends an episode, and not a state, so each ending is led to `survival`, `death` or
`end`. A reward may be a vector, whose parts become columns.
"""

from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ._errors import InputError
from ._keywords import items
from ._native import Input
from ._tables import table_input

NAME = "the Gymnasium table"
_OUTCOMES = ("survival", "death")
_OTHER = "end"
_BUILT_IN = {*_OUTCOMES, "mixed", "own", "steps"}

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
    reward: NDArray[np.float64]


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
    """Take `survival`, `death` and `end` out of the keywords, since they are spent on the endings."""
    moves, endings = _split(table)
    rules = [keywords.pop(outcome, None) for outcome in (*_OUTCOMES, _OTHER)]
    columns = _reward_columns(moves + [edge for edge, _ in endings], keywords)
    if all(rule is None for rule in rules[:2]) and _needs_no_outcome(keywords):
        outcomes = [_OTHER] * len(endings)
    else:
        outcomes = _outcomes(endings, rules)
    if _OTHER in outcomes:
        keywords[_OTHER] = _OTHER
    # A state that no episode continues in is not live, although the table gives it rows.
    leaving = {edge.state for edge in moves}
    leaving |= {edge.state for edge, _ in endings if edge.next_state != edge.state}
    named = {name for rule in rules if not callable(rule) for name in items(rule)}
    ends = {edge.next_state for edge, _ in endings} - (leaving - named)
    ends -= {edge.next_state for edge in moves}

    ended = [edge._replace(next_state=to) for (edge, _), to in zip(endings, outcomes, strict=True)]
    edges = _merged(edge for edge in moves + ended if edge.state not in ends)
    # As bookkeeping states they are ignored, and a policy or a start may still list them.
    source = _OTHER if _OTHER in outcomes else "death"
    for end in sorted(ends):
        action, nothing = edges[0].action if edges else "0", np.zeros(len(columns))
        edges.append(_Edge(source, action, end, 1 / len(ends), nothing))
        edges.append(_Edge(end, action, end, 1, nothing))
    rows = [(*edge[:-1], *edge.reward.flat) for edge in edges]
    return table_input(NAME, pd.DataFrame(rows, columns=[*_Edge._fields[:-1], *columns]))


def _reward_names(keywords: Mapping[str, Any]) -> list[str]:
    """The names in a sweep's `rewards`, without their minuses."""
    given = keywords.get("rewards")
    names = given.split(",") if isinstance(given, str) else [] if given is None else items(given)
    return [name.strip().removeprefix("-").removeprefix("\N{MINUS SIGN}") for name in names]


def _needs_no_outcome(keywords: Mapping[str, Any]) -> bool:
    names = {name.lower() for name in _reward_names(keywords)}
    return bool(names) and not names & (_BUILT_IN - {"steps"}) and not keywords.get("design")


def _reward_columns(edges: list[_Edge], keywords: dict[str, Any]) -> list[str]:
    """A name for each part of the reward. A sweep that names no `rewards` is given all of them."""
    sizes = sorted({edge.reward.size for edge in edges}) or [1]
    if len(sizes) > 1:
        raise InputError(f"{NAME}: some rewards have {sizes[0]} parts, and others {sizes[-1]}")
    if sizes == [1]:
        return ["reward"]
    usual = [f"r{part}" for part in range(sizes[0])]
    if "rewards" in keywords and keywords["rewards"] is None:
        keywords["rewards"] = usual
    own = [name for name in _reward_names(keywords) if name.lower() not in _BUILT_IN]
    for numbered in (usual, [str(part) for part in range(sizes[0])]):
        if set(own) <= set(numbered):
            return numbered
    if len(own) != len(usual) or len({*own, *_Edge._fields[:-1]}) != len(own) + 4:
        raise InputError(
            f"{NAME}: each reward has {len(usual)} parts. In `rewards`, give each a name of its "
            f"own in order, or pick some of {', '.join(usual)}"
        )
    return own


def _split(table: Mapping[Any, Any]) -> tuple[list[_Edge], list[tuple[_Edge, Any]]]:
    """The transitions that go on, and those that end, each with its next state as it was given."""
    moves, endings = [], []
    for state, actions in table.items():
        try:
            for action, transitions in actions.items():
                for chance, next_state, reward, terminated in transitions:
                    names = str(state), str(action), str(next_state)
                    edge = _Edge(*names, float(chance), np.asarray(reward, dtype=float))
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
    """Where only one outcome has a rule, every ending that `end` leaves is the other outcome."""
    *rules, other = rules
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
    for outcome, rule in zip((*_OUTCOMES, _OTHER), (*rules, other), strict=True):
        if callable(rule):
            verdicts[outcome] = [bool(rule(state, edge.reward[()])) for edge, state in endings]
        elif rule is not None:
            names = set(items(rule))
            if unknown := sorted(names - states.keys()):
                raise InputError(
                    f"{NAME}: `{outcome}` names {unknown[0]}, which is no end. {where}"
                )
            verdicts[outcome] = [edge.next_state in names for edge, _ in endings]
    survives = verdicts.get("survival") or [not dies for dies in verdicts["death"]]
    deaths = verdicts.get("death") or [not lives for lives in survives]
    others = verdicts.get(_OTHER) or [False] * len(endings)
    for outcome in _OUTCOMES:
        named = verdicts.get(outcome) or [False] * len(endings)
        for (edge, _), is_named, is_other in zip(endings, named, others, strict=True):
            if is_named and is_other:
                raise InputError(
                    f"{NAME}: the ending in {edge.next_state} is named by both `{outcome}` and "
                    f"`{_OTHER}`. Name it once"
                )
    outcomes = []
    for (edge, _), lives, dies, is_other in zip(endings, survives, deaths, others, strict=True):
        if lives == dies and not is_other:
            fault = "both survival and" if lives else "neither survival nor"
            raise InputError(
                f"{NAME}: the ending in {edge.next_state} is {fault} death. Name it once, or give "
                "`survival` alone to make every other ending death"
            )
        outcomes.append(_OTHER if is_other else "survival" if lives else "death")
    return outcomes
