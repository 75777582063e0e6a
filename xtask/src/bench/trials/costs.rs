//! What each way of analysing a trial costs, beside the plain fit of the same table.

use std::fmt::Write;
use std::process::Command;

use anyhow::Result;
use rand::{RngExt, SeedableRng};
use rand_distr::StandardNormal;
use rand_pcg::Pcg64;
use rewardspan_report::text::Table;
use rewardspan_report::wording::{count, fixed, thousands};

use super::simulation::{expit, wait};
use crate::bench::process::Run;
use crate::bench::timing::duration;
use crate::bench::{Bench, Target};

/// Names the command of an earlier release, to time the default fit against.
const EARLIER: &str = "REWARDSPAN_EARLIER";
const LEVELS: usize = 200;
const PLAIN: &str = "--rewards r0,r1 --features x1,x2,x3";

/// A simulated trial with two arms, whose columns serve every analysis.
#[derive(Clone, Copy)]
struct Design {
    patients: usize,
    stages: usize,
    /// What the second arm adds to one outcome and takes from the other, in standard deviations.
    effect: f64,
}

impl Design {
    /// Writes the table, and returns its name.
    fn write(self, bench: &Bench) -> Result<String> {
        let Self {
            patients,
            stages,
            effect,
        } = self;
        let draws = &mut Pcg64::seed_from_u64(1);
        let mut text =
            "id,stage,action,chosen,site,x1,x2,x3,gappy,r0,r1,rare,died,living,".to_owned();
        text += "time,status,relapse_time,relapse\n";
        for id in 0..patients {
            let site = draws.random_range(0..LEVELS);
            for stage in 1..=stages {
                let [x1, x2, x3, e0, e1] = [(); 5].map(|()| draws.sample::<f64, _>(StandardNormal));
                let [action, chosen, rare, died, is_gap] = [0.5, expit(0.8 * x1), 0.005, 0.1, 0.05]
                    .map(|chance| u8::from(draws.random_bool(chance)));
                let gain = effect * f64::from(action);
                let (r0, r1) = (x1 + gain * (1.0 + x2) + e0, x2 - gain + e1);
                let unless = |is_empty: u8, x: f64| {
                    if is_empty == 1 {
                        String::new()
                    } else {
                        fixed(x, 3)
                    }
                };
                let (gappy, living) = (unless(is_gap, x3), unless(died, r1));
                let [death, relapse, loss] =
                    [0.2 * (0.5 * x1 - gain).exp(), 0.2, 0.1].map(|hazard| wait(draws, hazard));
                let (time, first) = (death.min(loss), death.min(relapse).min(loss));
                let (status, relapse) = (1 + u8::from(e0 > 0.0), u8::from(first < loss));
                let status = if death < loss { status } else { 0 };
                write!(
                    text,
                    "{id},{stage},{action},{chosen},s{site},{x1:.3},{x2:.3},{x3:.3},{gappy},"
                )?;
                writeln!(
                    text,
                    "{r0:.3},{r1:.3},{rare},{died},{living},{time:.4},{status},{first:.4},{relapse}"
                )?;
            }
        }
        let name = format!("costs-{patients}-{stages}-{effect}.csv");
        std::fs::write(bench.path(&name), text)?;
        Ok(name)
    }
}

/// Pairs of whole processes, and the ratios of their times.
struct Ratios<'a> {
    bench: &'a mut Bench,
    table: Table,
}

impl Ratios<'_> {
    fn fit(&self, file: &str, options: &str) -> Command {
        self.bench
            .rewardspan(&format!("fit {file} {options} --json"))
    }

    fn judge(&mut self, what: &str, [baseline, other]: [Command; 2], most: f64) -> Result<()> {
        let seconds =
            |command| Run::median_of(self.bench.size(3, 1), command).map(|run| run.seconds);
        let (baseline, other) = (seconds(&baseline)?, seconds(&other)?);
        self.table.row([
            what,
            &duration(baseline),
            &duration(other),
            &fixed(other / baseline, 2),
        ]);
        self.bench
            .judge(what, other / baseline, Target::AtMost(most));
        Ok(())
    }

    fn values_of_a_placebo(&mut self) -> Result<()> {
        let sizes = self
            .bench
            .size(&[2_000, 20_000, 200_000][..], &[100, 1_000]);
        for stages in [1, 2] {
            let write = |&patients| {
                Design {
                    patients,
                    stages,
                    effect: 0.0,
                }
                .write(self.bench)
            };
            let files: Vec<_> = sizes.iter().map(write).collect::<Result<_>>()?;
            for (pair, size) in files.windows(2).zip(sizes) {
                let what = format!(
                    "--values of a placebo, {}, ten times {} patients",
                    count(stages, "stage"),
                    thousands(*size)
                );
                self.judge(
                    &what,
                    [0, 1].map(|i| self.fit(&pair[i], &with_values(PLAIN))),
                    12.0,
                )?;
            }
        }
        Ok(())
    }

    fn values(&mut self, design: Design) -> Result<()> {
        let (file, size) = (design.write(self.bench)?, thousands(design.patients));
        let stages = count(design.stages, "stage");
        for (what, analysis) in [
            ("a rare outcome", "--rewards r0,-rare --features x1,x2,x3"),
            (
                "a factor of 200 levels",
                "--rewards r0,r1 --features x1,x2,x3,site",
            ),
            (
                "the same factor, shared",
                "--rewards r0,r1 --features x1,x2,x3 --shared site",
            ),
        ] {
            let commands =
                [PLAIN, analysis].map(|analysis| self.fit(&file, &with_values(analysis)));
            self.judge(
                &format!("--values with {what}, {size} patients, {stages}"),
                commands,
                5.0,
            )?;
        }
        Ok(())
    }

    fn analyses(&mut self, design: Design) -> Result<()> {
        let (file, size) = (design.write(self.bench)?, thousands(design.patients));
        let follow_up = "--features x1,x2,x3 --censored 0 --until 3";
        let one_time = format!("{follow_up} --time time --status status");
        for (what, analysis) in [
            ("clusters", format!("{PLAIN} --cluster-column site")),
            (
                "deaths",
                "--rewards r0,living --features x1,x2,x3 --dead died=1 --if-dead living=-5".into(),
            ),
            (
                "a bounded time",
                format!("--rewards time_free,r1 {one_time}"),
            ),
            (
                "competing events",
                format!("--rewards -first,-second {one_time} --event first=1 --event second=2"),
            ),
            (
                "two follow-ups",
                format!(
                    "--rewards alive_time,well_time {follow_up} --follow-up alive=time,status --follow-up well=relapse_time,relapse"
                ),
            ),
            (
                "a filled feature",
                "--rewards r0,r1 --features x1,x2,gappy --fill-features".into(),
            ),
        ] {
            let commands = [PLAIN, &analysis].map(|analysis| self.fit(&file, analysis));
            self.judge(
                &format!("a fit with {what}, {size} patients"),
                commands,
                3.0,
            )?;
        }
        Ok(())
    }

    fn default_fit(&mut self, design: Design, earlier: &std::ffi::OsStr) -> Result<()> {
        let (file, size) = (design.write(self.bench)?, thousands(design.patients));
        for (what, more) in [
            ("randomised", ""),
            ("observational", "--action-column chosen --propensity x1,x2"),
        ] {
            let (now, mut then) = (
                self.fit(&file, &format!("{PLAIN} {more}")),
                Command::new(earlier),
            );
            then.args(now.get_args()).current_dir(self.bench.path(""));
            self.judge(
                &format!("the default fit over the earlier one, {what}, {size} patients"),
                [then, now],
                1.3,
            )?;
        }
        Ok(())
    }
}

fn with_values(analysis: &str) -> String {
    format!("{analysis} --values --bootstrap 0")
}

pub fn run(bench: &mut Bench) -> Result<()> {
    // The smaller trial draws replicates unasked, and the larger does not.
    let sizes = bench.size(&[5_000, 200_000][..], &[1_500]);
    let with = |patients, stages| Design {
        patients,
        stages,
        effect: 0.5,
    };
    let valued = bench.size(&[(2_000, 1), (20_000, 1), (5_000, 2)][..], &[(1_500, 1)]);
    let mut ratios = Ratios {
        bench,
        table: Table::new(["figure", "baseline", "time", "ratio"]),
    };
    ratios.values_of_a_placebo()?;
    for &(patients, stages) in valued {
        ratios.values(with(patients, stages))?;
    }
    for &patients in sizes {
        ratios.analyses(with(patients, 1))?;
        if let Some(earlier) = std::env::var_os(EARLIER) {
            ratios.default_fit(with(patients, 2), &earlier)?;
        }
    }
    ratios
        .bench
        .show("What each analysis of a trial costs", ratios.table);
    Ok(())
}
