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

/// A method that is right.
pub struct Finisher {
    method: [&'static str; 2],
    pub answer: Answer,
}

impl Finisher {
    pub fn name(&self) -> String {
        self.method.join(", ")
    }

    /// The same method on the task that was last written out, which is `times` as large.
    pub fn again(&self, bench: &Bench, gamma: f64, times: f64) -> Result<Attempt> {
        let patience = 1.0 + 3.0 * times * self.answer.seconds;
        attempt(bench, self.method, gamma, self.answer.tolerance, patience)
    }

    /// Its time for the grid of γ that was last written out, at the loosest tolerance that is right for all.
    pub fn at_every_gamma(&self, bench: &Bench) -> Result<Option<f64>> {
        for tolerance in [1.0, 0.1, 0.01].map(|share| share * self.answer.tolerance) {
            let mut command = bench.python("discounts.py")?;
            let run = Run::attempt(
                command.args(self.method).arg(tolerance.to_string()),
                4 * LIMIT_SECONDS,
            )?;
            match serde_json::from_str::<Answer>(run.stdout.lines().last().unwrap_or_default()) {
                Ok(answer) if answer.error <= ACCURACY => return Ok(Some(answer.seconds)),
                Ok(_) => {}
                Err(_) => break,
            }
        }
        Ok(None)
    }

    pub fn is_scipy(&self) -> bool {
        self.method[0] == "scipy"
    }
}

/// Tries every method on the task that was last written out. Returns the right ones, fastest first.
pub fn contest(bench: &Bench, gamma: f64) -> Result<Vec<Finisher>> {
    let mut finishers: Vec<Finisher> = Vec::new();
    for (peer, methods) in PEERS {
        for method in methods.iter().map(|&method| [peer, method]) {
            // There is nothing to learn from waiting for a method that has lost.
            let fastest = finishers.first().map(|first| first.answer.seconds);
            let patience = fastest.map_or(FIRST_PATIENCE, |seconds| 0.1 + 1.5 * seconds);
            let found = attempt(bench, method, gamma, LOOSEST, patience)?;
            eprintln!("  {}: {found:?}", method.join(", "));
            if let Attempt::Right(answer) = found {
                finishers.push(Finisher { method, answer });
                finishers.sort_by(|a, b| a.answer.seconds.total_cmp(&b.answer.seconds));
            }
        }
    }
    Ok(finishers)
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
