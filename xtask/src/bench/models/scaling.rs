//! Time and memory as the number of states grows tenfold.

use anyhow::Result;
use rewardspan_report::text::Table;

use super::workload::{Family, Workload};
use super::{GAMMAS, ours};
use crate::bench::timing::duration;
use crate::bench::{Bench, Target};

pub fn run(bench: &mut Bench) -> Result<()> {
    let mut table = Table::new(["model", "γ", "time", "peak MB", "allowed MB"]);
    let growing =
        [(Family::Dag, 1_000_000), (Family::Cyclic, 100_000)].map(|(family, size)| Workload {
            family,
            size: bench.size(size, 1_000),
        });
    for (large, gamma) in growing
        .into_iter()
        .flat_map(|it| GAMMAS.map(|gamma| (it, gamma)))
    {
        let (mut seconds, mut share) = (Vec::new(), 0.0);
        for workload in [
            Workload {
                size: large.size / 10,
                ..large
            },
            large,
        ] {
            let (timed, run) = ours::time(bench, workload, gamma)?;
            let allowed = (40 * timed.stored_transitions + 200 * timed.states) as f64 / 1e6;
            table.row([
                workload.title(),
                gamma.to_string(),
                duration(timed.seconds),
                format!("{:.0}", run.megabytes()),
                format!("{allowed:.0}"),
            ]);
            seconds.push(timed.seconds);
            share = run.megabytes() / allowed;
        }
        let title = format!("{}, γ = {gamma}", large.title());
        bench.judge(
            format!("{title}: time over a tenth's"),
            seconds[1] / seconds[0],
            Target::AtMost(15.0),
        );
        bench.judge(
            format!("{title}: share of allowed memory"),
            share,
            Target::AtMost(1.0),
        );
    }
    bench.show(
        "Ten times the states (allowed: 40 bytes a transition and 200 a state)",
        table,
    );
    Ok(())
}
