//! Optimal values and a policy for all three designs, beside each peer.

use anyhow::{Result, ensure};
use mdp_core::Mdp;
use rewardspan_report::text::Table;
use rewardspan_report::wording::significant;

use super::peers::{self, Attempt, PEERS};
use super::workload::Workload;
use super::{GAMMAS, exchange, ours, reference};
use crate::bench::timing::duration;
use crate::bench::{Bench, Target, accuracy};

pub fn run(bench: &mut Bench) -> Result<()> {
    for (workload, ratio) in Workload::all(bench) {
        let mdp = workload.build(&workload.archive(bench)?)?;
        exchange::write_model(bench, &mdp)?;
        for gamma in GAMMAS {
            let title = format!("{}, γ = {gamma}", workload.title());
            if let Some(speedup) = compare(bench, &title, workload, &mdp, gamma)? {
                bench.judge(
                    format!("{title}: times faster"),
                    speedup,
                    Target::AtLeast(ratio),
                );
            }
        }
    }
    Ok(())
}

/// Prints one comparison, and returns how many times faster we are than the fastest right peer.
fn compare(
    bench: &Bench,
    title: &str,
    workload: Workload,
    mdp: &Mdp,
    gamma: f64,
) -> Result<Option<f64>> {
    let reference = reference::values(mdp, gamma);
    exchange::write_numbers(
        &bench.path("reference.f64"),
        reference.iter().map(|x| x.to_le_bytes()),
    )?;
    let (ours, run) = ours::time(bench, workload, gamma)?;
    let error = accuracy::error(
        &exchange::read_numbers(&bench.path(ours::VALUES))?,
        &reference,
    );
    ensure!(
        error <= 1e-9 && ours.error_bound <= 1e-9,
        "{title}: off by {error}, with a bound of {}",
        ours.error_bound
    );

    let mut table = Table::new(["solver", "method", "time", "peak MB", "error", "ratio", ""]);
    let figures = |seconds: f64, megabytes: f64, error: f64| {
        [
            duration(seconds),
            format!("{megabytes:.0}"),
            format!("{error:.0e}"),
            significant(seconds / ours.seconds, 3),
        ]
    };
    table.row(
        ["rewardspan".into(), String::new()]
            .into_iter()
            .chain(figures(ours.seconds, run.megabytes(), error)),
    );
    let mut fastest: Option<f64> = None;
    for peer in PEERS.into_iter().filter(|_| !bench.smoke) {
        let (method, attempt) = peers::best(bench, peer, gamma, fastest)?;
        let (figures, remark) = match attempt {
            Attempt::Right(answer) => {
                fastest = Some(answer.seconds.min(fastest.unwrap_or(f64::INFINITY)));
                (
                    figures(answer.seconds, answer.megabytes, answer.error),
                    String::new(),
                )
            }
            Attempt::Wrong(answer) => (
                figures(answer.seconds, answer.megabytes, answer.error),
                "wrong".into(),
            ),
            Attempt::Failed(cause) => (Default::default(), cause),
        };
        table.row(
            [peer.0.into(), method.into()]
                .into_iter()
                .chain(figures)
                .chain([remark]),
        );
    }
    bench.show(title, table);
    Ok(fastest.map(|seconds| seconds / ours.seconds))
}
