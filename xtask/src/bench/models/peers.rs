//! The peers' side of a comparison.

use anyhow::Result;
use serde::Deserialize;

use crate::bench::Bench;
use crate::bench::process::Run;

/// An answer counts if every value is this close to the reference.
const ACCURACY: f64 = 1e-6;

/// The tolerance that a method tries first.
const LOOSEST: f64 = 1e-5;

/// The time for one process, which builds its input and tries several tolerances.
const LIMIT_SECONDS: u32 = 240;

/// The time for one solve, until some peer has given a right answer.
const FIRST_PATIENCE: f64 = 5.0;

/// Each peer's methods.
const PEERS: [(&str, &[&str]); 5] = [
    ("scipy", &["value_iteration"]),
    (
        "quantecon",
        &[
            "modified_policy_iteration",
            "policy_iteration",
            "value_iteration",
        ],
    ),
    (
        "stormpy",
        &["topological", "value_iteration", "policy_iteration"],
    ),
    ("mdpsolver", &["mpi", "mpi_gs", "pi"]),
    (
        "pymdptoolbox",
        &[
            "PolicyIterationModified",
            "PolicyIteration",
            "ValueIteration",
        ],
    ),
];

#[derive(Debug, Deserialize)]
pub struct Answer {
    pub seconds: f64,
    error: f64,
    tolerance: f64,
}

#[derive(Debug)]
pub enum Attempt {
    Right(Answer),
    Wrong,
    Slow,
    /// The peer refused the model, or ran out of memory.
    Failed,
}

impl Attempt {
    /// The time of a right answer.
    pub fn seconds(self) -> Option<f64> {
        match self {
            Self::Right(answer) => Some(answer.seconds),
            _ => None,
        }
    }
}

/// The fastest method that is right.
pub struct Winner {
    method: [&'static str; 2],
    pub answer: Answer,
}

impl Winner {
    pub fn name(&self) -> String {
        self.method.join(", ")
    }

    /// The same method on the task that was last written out.
    pub fn again(&self, bench: &Bench, gamma: f64) -> Result<Attempt> {
        attempt(
            bench,
            self.method,
            gamma,
            self.answer.tolerance,
            LIMIT_SECONDS.into(),
        )
    }
}

#[derive(Default)]
pub struct Contest {
    pub winner: Option<Winner>,
    /// The time of plain value iteration, if it is right.
    pub scipy: Option<f64>,
}

/// Tries every method on the task that was last written out.
pub fn contest(bench: &Bench, gamma: f64) -> Result<Contest> {
    let mut contest = Contest::default();
    for (peer, methods) in PEERS {
        for &method in methods {
            // There is nothing to learn from waiting for a method that has lost.
            let fastest = contest.winner.as_ref().map(|winner| winner.answer.seconds);
            let patience = fastest.map_or(FIRST_PATIENCE, |seconds| 0.1 + 1.5 * seconds);
            let found = attempt(bench, [peer, method], gamma, LOOSEST, patience)?;
            eprintln!("  {peer}, {method}: {found:?}");
            let Attempt::Right(answer) = found else {
                continue;
            };
            contest.scipy = contest
                .scipy
                .or((peer == "scipy").then_some(answer.seconds));
            if fastest.is_none_or(|seconds| answer.seconds < seconds) {
                let method = [peer, method];
                contest.winner = Some(Winner { method, answer });
            }
        }
    }
    Ok(contest)
}

fn attempt(
    bench: &Bench,
    method: [&str; 2],
    gamma: f64,
    tolerance: f64,
    patience: f64,
) -> Result<Attempt> {
    let mut command = bench.python("solve.py")?;
    let numbers = [gamma, ACCURACY, tolerance, patience];
    command
        .args(method)
        .args(numbers.map(|number| number.to_string()));
    let run = Run::attempt(&command, LIMIT_SECONDS)?;
    // A process that its own alarm ends has no exit code.
    if run.timed_out() || run.code.is_none() && run.seconds >= patience {
        return Ok(Attempt::Slow);
    }
    let last_line = run.stdout.lines().last().unwrap_or_default();
    Ok(match serde_json::from_str::<Answer>(last_line) {
        Ok(answer) if answer.error <= ACCURACY => Attempt::Right(answer),
        Ok(_) => Attempt::Wrong,
        Err(_) => {
            let cause = run.stderr.lines().rfind(|line| !line.trim().is_empty());
            eprintln!("  {}", cause.unwrap_or("a crash"));
            Attempt::Failed
        }
    })
}
