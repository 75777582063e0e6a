import json
import shutil
import subprocess
import sysconfig

import numpy as np
import pandas as pd
import pytest
from references import DEATH, SURVIVAL


class Command:
    """The `rewardspan` command that the package installed."""

    path = shutil.which("rewardspan", path=sysconfig.get_path("scripts"))

    def attempt(self, line):
        return subprocess.run(
            [self.path, *line.split()], capture_output=True, encoding="utf-8", check=False
        )

    def run(self, line):
        done = self.attempt(line)
        assert done.returncode == 0, done.stderr
        return done.stdout

    def json(self, line):
        return json.loads(self.run(f"{line} --json"))

    def refusal(self, line):
        done = self.attempt(line)
        assert done.returncode == 2
        message = done.stderr.removeprefix("error: ")
        return message.split("\nUsage:")[0].split("\nFor more information")[0].strip()


@pytest.fixture(autouse=True)
def empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def command():
    return Command()


@pytest.fixture
def transitions():
    """Twelve states with three actions. The outcomes lie among the live states."""
    chances = np.random.default_rng(3).dirichlet(np.full(12, 0.4), (12, 3))
    chances[[SURVIVAL, DEATH]] = 0
    chances[0, 1] = 0
    return chances


@pytest.fixture
def edges(transitions):
    """The same model as an edge list, in no order."""
    state, action, following = np.nonzero(transitions)
    columns = {"state": state, "action": action, "next_state": following}
    table = pd.DataFrame({**columns, "probability": transitions[state, action, following]})
    return table.sample(frac=1, random_state=0)


@pytest.fixture
def trial(command):
    command.run("generate trial --patients 300 --stages 2 --out trial.csv")
    return pd.read_csv("trial.csv")
