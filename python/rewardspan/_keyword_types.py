"""The keywords' types, for editors and type checkers. The options themselves are defined in Rust."""

from collections.abc import Callable, Iterable, Mapping
from typing import Any, Literal, TypeAlias, TypedDict

from numpy.typing import ArrayLike

from ._paths import Path
from ._tables import Table

Name: TypeAlias = str | int
Names: TypeAlias = Name | Iterable[Name]
Columns: TypeAlias = str | Iterable[str]
PolicyTable: TypeAlias = Table | ArrayLike | Mapping[Any, Name]
Ending: TypeAlias = Callable[[Any, float], bool]


class TableKeywords(TypedDict, total=False):
    sheet: Name | None
    encoding: str | None
    decimal: Literal["point", "comma"] | None
    na: str | float | Iterable[str | float] | None
    not_na: str | float | Iterable[str | float] | None


class LogKeywords(TableKeywords, total=False):
    id: str | None
    step: str | None
    state: str | None
    action: str | None
    outcome: str | None
    censored: Names | None
    patient: str | None
    min_count: int | None
    prior: float | None
    empty_outcome: Literal["survival", "death"] | None
    close_gaps: bool
    features: Columns | None
    known_before: Columns | None
    factor: Columns | None
    clusters: int | None
    doses: Columns | None
    cut_points: Columns | Mapping[str, float | Iterable[float]] | None
    seed: int | None


class EstimateKeywords(LogKeywords, total=False):
    survival: Names | None
    death: Names | None


class ModelKeywords(LogKeywords, total=False):
    survival: Names | Ending | None
    death: Names | Ending | None
    end: Names | Ending | None
    start: Name | None
    initial: Table | ArrayLike | Mapping[Any, float] | None
    normalize: bool
    layout: Literal["state-action-state", "action-state-state", "state-state-action"] | None
    state_reward: Literal["entering", "leaving"] | None
    pair_reward: Literal["own", "step"] | None
    outcome_rewards: Literal["once", "ignore"] | None
    allowed: Table | ArrayLike | Mapping[Any, Iterable[Name]] | Iterable[Iterable[Name]] | None


class SimulateKeywords(ModelKeywords, total=False):
    policy: PolicyTable | None
    max_steps: int | None


class DesignKeywords(ModelKeywords, total=False):
    design: Columns | Mapping[str, tuple[float, float]] | None
    step_reward: float | None
    horizon: int | None
    discount_rate: str | float | None


class AuditKeywords(DesignKeywords, total=False):
    policy: PolicyTable | None
    policy_column: Columns | None
    resamples: int | None
    level: float | None


class SweepKeywords(DesignKeywords, total=False):
    rewards: Columns | None
    rate: float | None
    at_most: Columns | Mapping[str, float] | None
    at_least: Columns | Mapping[str, float] | None
    max_corners: int | None
    level: float | None


class AdviseKeywords(TableKeywords, total=False):
    worth: Columns | Mapping[str, float] | None


class FitKeywords(AdviseKeywords, total=False):
    also: Columns | None
    spec: Path | Mapping[str, Any] | None
    units: Columns | None
    shared: Columns | Mapping[int, Columns] | None
    factor: Columns | None
    state: str | None
    open: Columns | Mapping[int, Columns] | None
    randomised: bool
    cluster_column: str | None
    independent: bool
    final: Columns | None
    every_stage: Columns | None
    time: str | None
    status: str | None
    follow_up: Columns | Mapping[str, Columns] | None
    censored: Names | None
    until: float | None
    event: Columns | Mapping[str, Names] | None
    dead: Columns | Mapping[str, Names] | None
    if_dead: Columns | Mapping[str, float | str] | None
    label: Columns | Mapping[str, str] | None
    unit: Mapping[str, tuple[str, str]] | None
    early_end: Literal["finished", "dropout"] | None
    early_end_column: str | None
    fill_features: bool
    missing: Literal["drop", "weight"] | None
    weight_on: Columns | None
    chance: str | None
    propensity: Columns | Mapping[int, Columns] | None
    logistic: Columns | None
    linear: Columns | None
    id_column: str | None
    stage_column: str | None
    action_column: str | None
    bootstrap: int | None
    values: bool
    rule: Columns | Mapping[str, Columns] | None
    at_most: Columns | Mapping[str, float] | None
    at_least: Columns | Mapping[str, float] | None
    delta: float | None
    rate: float | None
    reference: Names | None
    level: float | None
    seed: int | None
