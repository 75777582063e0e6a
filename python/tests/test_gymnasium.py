import gymnasium
import numpy as np
import pytest
from numpy.testing import assert_allclose
from references import optimal_q

import rewardspan

HOLES, GOAL = [5, 7, 11, 12], 15


@pytest.fixture
def lake():
    return gymnasium.make("FrozenLake-v1")


def test_frozen_lake_is_crossed_14_times_in_17(lake):
    audit = rewardspan.audit(lake.unwrapped.P, survival=GOAL, start=0)
    assert audit.states == 11
    assert audit.best_p_survival == pytest.approx(14 / 17, abs=1e-12)
    assert audit.designs.survival.p_survival == pytest.approx(14 / 17, abs=1e-12)
    # Pacing along the top row never ends, and that is all that the death-only design asks.
    assert not audit.assumptions.absorption
    assert audit.designs.death.value == 0
    assert audit.designs.death.p_survival == 0
    assert audit.design_table["expected_steps"][1] == np.inf


@pytest.mark.parametrize("size", ["4x4", "8x8"])
def test_q_is_indexed_by_observation(size):
    table = gymnasium.make("FrozenLake-v1", map_name=size).unwrapped.P
    states = len(table)
    chances = np.zeros((states, 4, states))
    for state, actions in table.items():
        for action, moves in actions.items():
            for chance, following, _, _ in moves:
                chances[state, action, following] += chance
    chances[chances[range(states), :, range(states)].min(axis=1) == 1] = 0
    audit = rewardspan.audit(table, 0.95, survival=states - 1)
    expected = optimal_q(chances, np.eye(states)[-1], 0.95)
    assert_allclose(audit.q("survival")[:states], expected, atol=1e-12)
    assert_allclose(audit.q("own")[:states], expected, atol=1e-12)


@pytest.mark.parametrize(
    "endings",
    [
        {"death": HOLES},
        {"survival": [GOAL], "death": np.array(HOLES)},
        {"survival": lambda next_state, reward: reward > 0},
        {"death": lambda next_state, reward: next_state in HOLES},
    ],
)
def test_every_way_to_name_the_endings_agrees(lake, endings):
    assert rewardspan.audit(lake, **endings) == rewardspan.audit(lake, survival=GOAL)


def test_an_environment_brings_its_start(lake):
    sweep = rewardspan.sweep(lake, survival=GOAL)
    assert sweep.pieces[0].value_from == pytest.approx(14 / 17, abs=1e-12)


def test_a_policy_may_list_the_holes(lake):
    given = rewardspan.audit(lake, survival=GOAL, policy=np.full((16, 4), 0.25))
    uniform = rewardspan.audit(lake, survival=GOAL, policy="uniform")
    assert given.policy.p_survival == uniform.policy.p_survival


def test_the_cliff_is_walked_in_13_steps():
    audit = rewardspan.audit(gymnasium.make("CliffWalking-v1"), survival=47)
    assert (audit.designs.own.value, audit.designs.own.expected_steps) == (-13, 13)


def test_a_transition_ends_the_episode_and_not_its_next_state():
    table = {0: {0: [(0.25, 0, 1, True), (0.25, 0, 0, True), (0.5, 0, 0, False)]}}
    audit = rewardspan.audit(table, survival=lambda _, reward: reward > 0)
    assert (audit.best_p_survival, audit.designs.survival.expected_steps) == (0.5, 2)


@pytest.mark.parametrize(
    ("endings", "cause"),
    [
        ({}, "say which endings are survival.*Episodes end in 5, 7, 12, 11, 15"),
        ({"survival": 14}, "names 14, which is no end"),
        ({"survival": GOAL, "death": 5}, "in 7 is neither survival nor death"),
        ({"survival": GOAL, "death": [*HOLES, GOAL]}, "in 15 is both"),
        ({"survival": GOAL, "end": GOAL}, "in 15 is named by both `survival` and `end`"),
        ({"death": HOLES, "end": 7}, "in 7 is named by both `death` and `end`"),
    ],
)
def test_unclear_endings_are_refused(lake, endings, cause):
    with pytest.raises(ValueError, match=cause):
        rewardspan.audit(lake, **endings)


def test_a_malformed_table_is_refused_with_its_state():
    with pytest.raises(ValueError, match="state 3 must map each action"):
        rewardspan.audit({3: {0: [(1.0, 3)]}}, survival=3)


def test_an_environment_that_its_table_does_not_describe_is_refused(lake):
    class Windy(type(lake.unwrapped)):
        def step(self, action):
            return super().step(0)

    taxi = gymnasium.envs.toy_text.TaxiEnv(fickle_passenger=True)
    paid = gymnasium.wrappers.TransformReward(lake, lambda reward: reward - 0.01)
    for environment, cause in [(taxi, "fickle"), (paid, "TransformReward"), (Windy(), "Windy")]:
        with pytest.raises(ValueError, match=rf"{cause}.*env\.unwrapped\.P"):
            rewardspan.audit(environment, survival=lambda _, reward: reward > 0)
        table = environment.unwrapped.P
        assert rewardspan.audit(table, survival=lambda _, reward: reward > 0).best_p_survival > 0


def test_a_vector_of_rewards_has_its_front_and_needs_no_outcome():
    # A near treasure of 1 takes one step, and a far one of 5 takes two.
    table = {
        0: {0: [(1.0, 2, np.array([1, 1]), True)], 1: [(1.0, 1, np.array([0, 1]), False)]},
        1: {0: [(1.0, 2, np.array([5, 1]), True)]},
        2: {0: [(1.0, 2, np.array([0, 0]), True)]},
    }
    named = rewardspan.sweep(table, 0.5, start=0, rewards=["treasure", "-time"])
    assert [corner.totals for corner in named.front] == [
        {"treasure": 2.5, "time": 1.5},
        {"treasure": 1, "time": 1},
    ]
    assert named.front[0].rate_to == pytest.approx(3)
    assert rewardspan.sweep(table, 0.5, start=0).front[0].totals == {"r0": 2.5, "r1": 1.5}
    with pytest.raises(rewardspan.InputError, match="each reward has 2 parts"):
        rewardspan.sweep(table, rewards=["a", "b", "c"])
