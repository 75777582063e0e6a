"""ICU-Sepsis (Choudhary, Gupta and Thomas, 2024), as its package on PyPI holds it."""

from importlib.resources import files

import numpy as np
import pytest
from icu_sepsis.envs.sepsis import ICUSepsisEnv
from numpy.testing import assert_allclose
from references import DESIGNS, chance_of_reaching, on_entering

import rewardspan

OUTCOMES = {"survival": 714, "death": 713}


@pytest.fixture(scope="module")
def environment():
    return ICUSepsisEnv()


@pytest.fixture(scope="module")
def audit(environment):
    policy = environment.expert_policy
    return rewardspan.audit(environment.dynamics, 0.99, policy=policy, **OUTCOMES)


def admissible(environment):
    listed = environment.dynamics["admissible_actions"][:713]
    return np.array([np.isin(range(25), actions) for actions in listed])


@pytest.mark.parametrize("design", DESIGNS)
def test_no_design_takes_an_inadmissible_action(environment, audit, design):
    assert admissible(environment)[range(713), audit.optimal_policy(design)[:713]].all()


def test_survival_is_what_its_authors_report(audit):
    assert round(audit.policy.p_survival, 2) == 0.78
    assert round(audit.best_p_survival, 2) == 0.88


@pytest.mark.parametrize("design", DESIGNS)
def test_values_satisfy_the_bellman_equation(environment, audit, design):
    chances, values = environment.dynamics["tx_mat"], audit.v(design)
    q = (chances @ (on_entering(716, *DESIGNS[design], **OUTCOMES) + 0.99 * values))[:713]
    assert_allclose(audit.q(design)[:713], np.where(admissible(environment), q, np.nan), atol=1e-12)
    assert_allclose(values[:713], q.max(axis=1), atol=1e-12)

    policy = np.eye(25)[audit.optimal_policy(design)]
    policy[713:] = 0
    survives = environment.dynamics["d_0"] @ chance_of_reaching(chances, policy, 714)
    assert audit.designs[design].p_survival == pytest.approx(survives, abs=1e-12)


def test_the_packages_archive_sweeps_between_the_designs(audit):
    archive = files("icu_sepsis") / "envs/assets/dynamics.npz"
    allowed = files("icu_sepsis") / "envs/assets/admissible_actions.txt"
    sweep = rewardspan.sweep(archive, 0.99, allowed=allowed, **OUTCOMES)
    assert sweep.pieces[0].value_from == pytest.approx(audit.designs.survival.value, abs=1e-12)
    assert sweep.pieces[-1].value_to == pytest.approx(audit.designs.death.value, abs=1e-12)
    assert (sweep.optimal_actions(0.5) == audit.optimal_actions("mixed")).all()
